package runner

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/proc"
)

func codex() program {
	return program{
		launch: launchCodex, newDecoder: func() decoder { return &codexDecoder{started: map[string]bool{}} },
		keys: []string{"OPENAI_API_KEY", "CODEX_API_KEY"}, failsOnce: true,
		toAllow: "To allow it, change the rule in ~/.codex/rules, or list the folder under writable in ralphflow's config.",
		folders: func(getenv func(string) string) (state, settings []string) {
			home := folder(getenv, "CODEX_HOME", ".codex")
			return []string{home}, eachIn(home, "config.toml AGENTS.md AGENTS.override.md hooks.json rules")
		},
	}
}

func launchCodex(t *turn) (args, env []string) {
	args = []string{"codex", "exec"}
	if t.resumed {
		args = append(args, "resume", t.session.ID)
	}
	args = append(args, "--json", "--skip-git-repo-check")
	set := func(key string, value any) { args = append(args, "-c", key+"="+asJSON(value)) }
	set("approval_policy", "never")
	set("features.unbounded_connection_retries", false)
	set("shell_environment_policy.set.RALPHFLOW_RUN", t.Run)
	// Its read-only mode would let no test write a cache or open a port, so a verifier does without.
	if t.task.Sandbox != nil {
		set("sandbox_mode", "danger-full-access") // Ours is around it.
	} else {
		set("sandbox_mode", "workspace-write")
		set("sandbox_workspace_write.network_access", true)
		set("sandbox_workspace_write.writable_roots", slices.DeleteFunc(append([]string{t.task.Root}, t.Writable()...), missing))
	}
	if t.task.ReadOnly {
		// The agent that is being judged could have written the project's settings, hooks and AGENTS.md.
		set("project_doc_max_bytes", 0)
		set("skills.include_instructions", false)
		set("features.memories", false)
		set("features.plugins", false)
		args = append(args, "-c", fmt.Sprintf(`projects={%s={trust_level="untrusted"}}`, asJSON(t.task.Root)))
	}
	if model := t.modelName(); model != "" {
		args = append(args, "-m", model)
	}
	if t.bridge != nil {
		env = []string{tokenVariable + "=" + t.bridge.token}
		set("model_provider", "ralphflow_run")
		for _, setting := range [][2]string{{"name", "ralphflow"}, {"base_url", t.bridge.url + "/v1"}, {"wire_api", "responses"}, {"env_key", tokenVariable}} {
			set("model_providers.ralphflow_run."+setting[0], setting[1])
		}
		set("web_search", "disabled")
		set("analytics.enabled", false) // Offline, sending them holds up its exit.
		if window, _ := t.limits(); window > 0 {
			set("model_context_window", window)
		}
	}
	return append(args, "-"), env
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return err != nil
}

// asJSON serves for TOML's strings, numbers and lists too.
func asJSON(value any) string {
	data, _ := json.Marshal(value) // Only plain values come here.
	return string(data)
}

type codexEvent struct {
	Type, Message string
	ThreadID      string `json:"thread_id"`
	Error         struct{ Message string }
	Item          codexItem
	Usage         struct {
		Input      int `json:"input_tokens"`
		Cached     int `json:"cached_input_tokens"`
		CacheWrite int `json:"cache_write_input_tokens"`
		Output     int `json:"output_tokens"`
	}
}

type codexItem struct {
	ID, Type, Status, Text, Command, Server, Tool, Query string
	Output                                               string `json:"aggregated_output"`
	Changes                                              []struct{ Path string }
}

type codexDecoder struct {
	started map[string]bool
	// text is the latest message, unless a call came after it.
	text string
	// lastError is a mere warning if the turn goes on.
	lastError string
}

func (d *codexDecoder) event(t *turn, line []byte) {
	var e codexEvent
	if !parse(line, &e) {
		return
	}
	switch e.Type {
	case "thread.started":
		t.inSession(e.ThreadID)
	case "item.started", "item.completed":
		d.item(t, e.Item, e.Type == "item.completed")
	case "error":
		if d.lastError = e.Message; strings.HasPrefix(e.Message, "Reconnecting") {
			t.retrying(e.Message)
		}
	case "turn.failed":
		t.fail("", 0, cmp.Or(e.Error.Message, d.lastError))
	case "turn.completed":
		t.replied(d.text, agent.Finished)
		t.spend(1, tally{}, &tally{Input: e.Usage.Input, Cached: e.Usage.Cached, CacheWrite: e.Usage.CacheWrite, Output: e.Usage.Output})
	}
}

var shellWrapper = lazy.Regexp(`(?s)^\S*sh -l?c (?:'(.*)'|"(.*)"|(\S+))$`)

func (d *codexDecoder) item(t *turn, item codexItem, completed bool) {
	tool, subject := item.Type, item.Query
	switch item.Type {
	case "error", "todo_list":
		return
	case "reasoning":
		t.said("")
		return
	case "agent_message":
		if completed {
			d.text, d.lastError = item.Text, ""
			t.said(item.Text)
		}
		return
	case "command_execution":
		tool, subject = "shell", shellWrapper().ReplaceAllString(item.Command, "$1$2$3")
	case "file_change":
		var paths []string
		for _, change := range item.Changes {
			paths = append(paths, strings.TrimPrefix(change.Path, t.task.Root+"/"))
		}
		tool, subject = "edit", strings.Join(paths, ", ")
	case "mcp_tool_call":
		tool = item.Server + "." + item.Tool
	}
	if !d.started[item.ID] {
		d.started[item.ID], d.text, d.lastError = true, "", ""
		t.called(tool, subject)
	}
	// A command that was left running ends after the last message.
	if completed && t.reply == nil && t.failure == nil {
		t.returned(item.Output)
	}
	if item.Status == "declined" {
		t.denied(tool, subject)
	}
}

func (d *codexDecoder) exited(t *turn, _ proc.Result) {
	if t.reply == nil && t.failure == nil && d.lastError != "" {
		t.fail("", 0, d.lastError)
	}
}
