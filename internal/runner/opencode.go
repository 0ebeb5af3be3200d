package runner

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/proc"
)

func opencode() program {
	return program{
		launch: launchOpenCode, newDecoder: func() decoder { return &openCodeDecoder{} },
		keys: []string{"OPENCODE_API_KEY"}, priced: true,
		toAllow: `To allow it, set it to "allow" under permission in opencode.json.`,
		folders: func(getenv func(string) string) (state, settings []string) {
			under := func(variable, usual string) string { return filepath.Join(folder(getenv, variable, usual), "opencode") }
			config := under("XDG_CONFIG_HOME", ".config")
			return []string{under("XDG_DATA_HOME", ".local/share"), under("XDG_STATE_HOME", ".local/state"), under("XDG_CACHE_HOME", ".cache"), config},
				eachIn(config, "opencode.json opencode.jsonc config.json AGENTS.md plugin plugins agent agents tool tools")
		},
	}
}

type object map[string]any

// at returns the object at a path, and makes it if need be.
func (o object) at(path ...string) object {
	for _, key := range path {
		inner, ok := o[key].(map[string]any)
		if !ok {
			inner = map[string]any{}
			o[key] = inner
		}
		o = inner
	}
	return o
}

func launchOpenCode(t *turn) (args, env []string) {
	args = []string{"opencode", "run", "--format", "json", "--agent", "build"}
	if t.resumed {
		args = append(args, "--session", t.session.ID)
	} else {
		args = append(args, "--title", "ralphflow "+t.Run) // Or a model is asked for one.
	}
	config := object{}
	if json.Unmarshal([]byte(t.Getenv("OPENCODE_CONFIG_CONTENT")), &config) != nil || config == nil {
		config = object{}
	}
	config.at("experimental")["continue_loop_on_deny"] = true
	// An agent's rules come after the user's, where those at the top would replace them.
	permission := config.at("agent", "build", "permission")
	for _, glob := range deniedGlobs(t.DenyCommands) {
		permission.at("bash")[glob] = "deny"
	}
	for _, dir := range []string{t.task.Root, "/tmp", os.TempDir()} {
		permission.at("external_directory")[filepath.Join(dir, "*")] = "allow"
	}
	env = []string{"OPENCODE_DISABLE_AUTOUPDATE=1"}
	if t.task.ReadOnly {
		// The agent that is being judged could have written the project's settings, plugins and AGENTS.md.
		permission["edit"], permission["task"] = "deny", "deny"
		env = append(env, "OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_CLAUDE_CODE=1", "OPENCODE_DISABLE_EXTERNAL_SKILLS=1")
	}
	for _, name := range openCodeDenials(t.task) {
		permission[name] = "deny"
	}
	model := t.modelName()
	if t.bridge != nil {
		const name = "ralphflow-run"
		provider := config.at("provider", name)
		provider["npm"], provider["options"] = "@ai-sdk/openai-compatible", object{"baseURL": t.bridge.url + "/v1", "apiKey": "{env:" + tokenVariable + "}"}
		described := provider.at("models", model)
		if window, output := t.limits(); window > 0 {
			described["limit"] = object{"context": window, "output": output}
		}
		model = name + "/" + model
		config["enabled_providers"], config["model"], config["small_model"], config["share"] = []string{name}, model, model, "disabled"
		env = append(env, tokenVariable+"="+t.bridge.token, "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_DEFAULT_PLUGINS=1")
	}
	if model != "" {
		args = append(args, "--model", model)
	}
	return args, append(env, "OPENCODE_CONFIG_CONTENT="+asJSON(config))
}

type openCodeEvent struct {
	Type, SessionID string
	Error           struct {
		Name string
		Data struct {
			Message    string
			StatusCode int
		}
	}
	Part struct {
		Text, Tool, Reason string
		State              struct {
			Input         toolInput
			Output, Error string
		}
		Cost   float64
		Tokens struct {
			Input, Output, Reasoning int
			Cache                    struct{ Read, Write int }
		}
	}
}

type openCodeDecoder struct {
	// text is the last of the latest step.
	text string
}

// event lets a later step take back an error or a reply, as one does after a compaction.
func (d *openCodeDecoder) event(t *turn, line []byte) {
	var e openCodeEvent
	if !parse(line, &e) {
		return
	}
	t.inSession(e.SessionID)
	switch part := e.Part; e.Type {
	case "step_start":
		d.text = ""
		t.said("")
	case "text":
		d.text = part.Text
		t.said(part.Text)
	case "tool_use":
		d.text = ""
		subject, failure := part.State.Input.subject(), part.State.Error
		t.called(part.Tool, subject)
		t.returned(part.State.Output + failure)
		if strings.HasPrefix(failure, "The user rejected permission") || strings.HasPrefix(failure, "The user has specified a rule") {
			t.denied(part.Tool, subject)
		}
	case "step_finish":
		if stop, final := openCodeStops[part.Reason]; final && t.failure == nil {
			t.replied(map[agent.Stop]string{agent.Finished: d.text}[stop], stop)
		}
		used := part.Tokens
		t.spend(1, tally{
			Input: used.Input + used.Cache.Read + used.Cache.Write, Cached: used.Cache.Read, CacheWrite: used.Cache.Write,
			Output: used.Output + used.Reasoning, Cost: part.Cost,
		}, nil)
	case "error":
		data := e.Error.Data
		t.fail("", data.StatusCode, strings.TrimPrefix(e.Error.Name+": "+cmp.Or(data.Message, "no reason was given"), "APIError: "))
	}
}

var openCodeStops = map[string]agent.Stop{"stop": agent.Finished, "length": agent.OutputLimit, "content-filter": agent.Refused}

// exited takes a clean exit for the end of a reply, which it has no event for after a denial.
func (d *openCodeDecoder) exited(t *turn, result proc.Result) {
	if result.ExitCode == 0 && t.alive && t.reply == nil && t.failure == nil {
		t.replied(d.text, agent.Finished)
	}
}
