package runner

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/proc"
	"github.com/ralphflow/ralphflow/llm"
)

func claude() program {
	return program{
		launch: launchClaude, newDecoder: func() decoder { return &claudeDecoder{messages: map[string]bool{}} },
		keys: []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"}, priced: true, failsOnce: true,
		toAllow: "To allow it, add a rule to permissions.allow in .claude/settings.json, or take away the one that denies it.",
		folders: func(getenv func(string) string) (state, settings []string) {
			home := folder(getenv, "CLAUDE_CONFIG_DIR", ".claude")
			return []string{home}, eachIn(home, "settings.json CLAUDE.md hooks agents commands skills rules local")
		},
	}
}

func launchClaude(t *turn) (args, env []string) {
	args = []string{"claude", "-p", "--output-format", "stream-json", "--verbose"}
	if t.task.ReadOnly {
		// The agent that is being judged could have written the project's settings, hooks and CLAUDE.md.
		args = append(args, "--permission-mode", "dontAsk", "--tools", claudeTools(t.task), "--setting-sources", "user", "--strict-mcp-config")
		env = []string{"CLAUDE_CODE_SAFE_MODE=1", "CLAUDE_CODE_DISABLE_CLAUDE_MDS=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1"}
	} else {
		args = append(args, "--permission-mode", "acceptEdits")
		if len(t.task.Tools) > 0 {
			args = append(args, "--tools", claudeTools(t.task), "--strict-mcp-config")
		}
	}
	if t.task.Dir != t.task.Root {
		args = append(args, "--add-dir", t.task.Root)
	}
	if model := t.modelName(); model != "" {
		args = append(args, "--model", model)
	}
	if t.resumed {
		args = append(args, "--resume", t.session.ID)
	}
	args = append(args, "--allowedTools", "Bash", "--disallowedTools", "AskUserQuestion")
	for _, glob := range deniedGlobs(t.DenyCommands) {
		args = append(args, "Bash("+glob+")")
	}
	if t.bridge == nil {
		return args, env
	}
	// With the first of these, no settings file can name another provider.
	env = append(env, "CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST=1", "ANTHROPIC_BASE_URL="+t.bridge.url, "ANTHROPIC_AUTH_TOKEN="+t.bridge.token,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN")
	for provider := range strings.FieldsSeq("BEDROCK VERTEX FOUNDRY GATEWAY MANTLE ANTHROPIC_AWS ANTHROPIC_GOOGLE_CLOUD") {
		env = append(env, "CLAUDE_CODE_USE_"+provider)
	}
	window, output := t.limits()
	if window > 0 {
		env = append(env, fmt.Sprint("CLAUDE_CODE_MAX_CONTEXT_TOKENS=", window))
	}
	if output > 0 {
		env = append(env, fmt.Sprint("CLAUDE_CODE_MAX_OUTPUT_TOKENS=", output))
	}
	return args, env
}

type claudeEvent struct {
	Type, Subtype string
	SessionID     string `json:"session_id"`
	Message       struct {
		ID, Model string
		Usage     claudeUsage
		Content   []claudeBlock
	}
	// Error is the kind of a failed request.
	Error       string
	ErrorStatus int `json:"error_status"`
	Limit       struct {
		Status   string
		ResetsAt int64
	} `json:"rate_limit_info"`

	Result     string
	Errors     []string
	IsError    bool   `json:"is_error"`
	Status     int    `json:"api_error_status"`
	StopReason string `json:"stop_reason"`
	Usage      claudeUsage
	Cost       float64 `json:"total_cost_usd"`
	Denials    []struct {
		Name  string    `json:"tool_name"`
		Input toolInput `json:"tool_input"`
	} `json:"permission_denials"`
}

type claudeBlock struct {
	Type, Text, Name string
	Input            toolInput
	Content          resultText
}

// resultText is a tool's result, which is a string or a list of blocks.
type resultText string

func (r *resultText) UnmarshalJSON(data []byte) error {
	var blocks []struct{ Text string }
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(r))
	}
	if parse(data, &blocks) && len(blocks) > 0 {
		*r = resultText(blocks[0].Text)
	}
	return nil
}

type claudeUsage struct {
	Input      int `json:"input_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
	Output     int `json:"output_tokens"`
}

func (u claudeUsage) tally() tally {
	return tally{Input: u.Input + u.CacheRead + u.CacheWrite, Cached: u.CacheRead, CacheWrite: u.CacheWrite, Output: u.Output}
}

type claudeDecoder struct {
	// messages has the ids that were counted, since each block of a message repeats its usage.
	messages map[string]bool
	counted  tally
	// errorKind is that of the request that failed last, and resetsAt when a spent allowance comes back.
	errorKind string
	resetsAt  int64
}

func (d *claudeDecoder) event(t *turn, line []byte) {
	var e claudeEvent
	if !parse(line, &e) {
		return
	}
	t.inSession(e.SessionID)
	switch {
	case e.Type == "result":
		d.result(t, e)
	case e.Type == "assistant" && (e.Error != "" || e.Message.Model == "<synthetic>"):
		d.errorKind = e.Error
	case e.Type == "assistant" || e.Type == "user":
		d.message(t, e)
	case e.Type == "rate_limit_event" && e.Limit.Status == "rejected":
		d.resetsAt = e.Limit.ResetsAt
	case e.Subtype == "api_retry":
		t.retrying(strings.TrimSuffix(fmt.Sprintf("%s, HTTP %d", e.Error, e.ErrorStatus), ", HTTP 0") + "; it is trying again")
	case e.Type == "tool_progress" || e.Subtype == "thinking_tokens":
		t.lastLife = time.Now()
	}
}

func (d *claudeDecoder) message(t *turn, e claudeEvent) {
	for _, block := range e.Message.Content {
		switch {
		case block.Type == "tool_use":
			t.called(block.Name, block.Input.subject())
		case block.Type == "tool_result":
			t.returned(string(block.Content))
		case e.Type == "assistant":
			t.said(block.Text)
		}
	}
	if id := e.Message.ID; e.Type == "assistant" && !d.messages[id] {
		// Its cost comes only with the result, so until then our prices keep the budget.
		used := e.Message.Usage.tally()
		d.messages[id], d.counted, d.errorKind, d.resetsAt = true, d.counted.plus(used), "", 0
		if cost := t.Price("anthropic", e.Message.Model).Cost(used.usage()); cost != nil {
			used.Cost = *cost
		}
		t.spend(1, used, nil)
	}
}

var claudeErrors = map[string]llm.ErrorKind{"authentication_failed": llm.Auth, "billing_error": llm.Quota, "server_error": llm.Unavailable}

// result has the tokens of this run, and the cost of the whole session.
func (d *claudeDecoder) result(t *turn, e claudeEvent) {
	for _, denial := range e.Denials {
		t.denied(denial.Name, denial.Input.subject())
	}
	switch {
	case e.Subtype == "error_max_turns":
		t.replied("", agent.TurnLimit)
	case e.StopReason == "refusal":
		t.replied("", agent.Refused)
	case d.errorKind == "max_output_tokens":
		t.replied("", agent.OutputLimit)
	case e.IsError || d.errorKind != "" || strings.HasPrefix(e.Subtype, "error"):
		t.fail(claudeErrors[d.errorKind], e.Status, strings.Join(append(e.Errors, e.Result), "\n"))
		if d.resetsAt > 0 {
			t.failure.Kind, t.failure.RetryAfter = llm.Quota, untilReset(d.resetsAt)
		}
	default:
		t.replied(e.Result, agent.Finished)
	}
	rest, calls := e.Usage.tally().beyond(d.counted), 0
	if len(d.messages) == 0 && rest != (tally{}) {
		calls = 1
	}
	if d.counted = (tally{}); e.Cost > 0 {
		t.spend(calls, rest, &tally{Cost: e.Cost})
	} else {
		t.spend(calls, rest, nil)
	}
}

func (*claudeDecoder) exited(*turn, proc.Result) {}
