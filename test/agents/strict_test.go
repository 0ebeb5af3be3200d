//go:build e2e

package agents

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// request has every field that the provider knows.
type request struct {
	Model             string
	Messages          []message
	Tools             []tool
	Stream            bool
	Temperature       float64
	TopP              float64 `json:"top_p"`
	MaxTokens         int     `json:"max_tokens"`
	ToolChoice        string  `json:"tool_choice"`
	ParallelToolCalls *bool   `json:"parallel_tool_calls"`
	StreamOptions     struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
}

type message struct {
	Role       string
	Content    string
	Reasoning  string     `json:"reasoning_content"`
	ToolCalls  []toolCall `json:"tool_calls"`
	ToolCallID string     `json:"tool_call_id"`
}

type toolCall struct {
	ID, Type string
	Function struct{ Name, Arguments string }
}

type tool struct {
	Type     string
	Function struct {
		Name, Description string
		Strict            bool
		Parameters        map[string]any
	}
}

var legalName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// parse refuses what the stricter providers do. thoughts has the reasoning that went with each call.
func parse(body []byte, thoughts map[string]string) (*request, error) {
	var r request
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&r); err != nil {
		return nil, err
	}
	return &r, errors.Join(r.checkTools(), r.checkMessages(thoughts))
}

func (r *request) checkTools() error {
	if len(r.Tools) == 0 && (r.ToolChoice != "" || r.ParallelToolCalls != nil) {
		return errors.New("tool_choice and parallel_tool_calls need tools")
	}
	seen := map[string]bool{}
	for _, t := range r.Tools {
		switch name := t.Function.Name; {
		case t.Type != "function":
			return fmt.Errorf("unknown tool type %q", t.Type)
		case !legalName.MatchString(name) || seen[name]:
			return fmt.Errorf("illegal or repeated tool name %q", name)
		case t.Function.Parameters["type"] != "object":
			return fmt.Errorf("the parameters of %s are no object", name)
		}
		seen[t.Function.Name] = true
	}
	return nil
}

func (r *request) checkMessages(thoughts map[string]string) error {
	var waiting []string
	for i, m := range r.Messages {
		switch {
		case !slices.Contains([]string{"system", "user", "assistant", "tool"}, m.Role):
			return fmt.Errorf("unknown role %q", m.Role)
		case m.Role == "system" && i > 0:
			return errors.New("a system message must be the first")
		case m.Role == "tool":
			at := slices.Index(waiting, m.ToolCallID)
			if at < 0 {
				return fmt.Errorf("the result for %q follows no such call", m.ToolCallID)
			}
			waiting = slices.Delete(waiting, at, at+1)
		case len(waiting) > 0:
			return fmt.Errorf("a %s message comes before the results for %s", m.Role, waiting)
		case m.Content == "" && len(m.ToolCalls) == 0:
			return fmt.Errorf("an empty %s message", m.Role)
		}
		for _, c := range m.ToolCalls {
			if c.Type != "function" || !legalName.MatchString(c.Function.Name) || !json.Valid([]byte(c.Function.Arguments)) {
				return fmt.Errorf("a malformed call: %+v", c)
			}
			if thought, issued := thoughts[c.ID]; !issued || m.Reasoning != thought {
				return fmt.Errorf("the call %s must come back with its reasoning_content %q, and has %q", c.ID, thought, m.Reasoning)
			}
			waiting = append(waiting, c.ID)
		}
	}
	if len(waiting) > 0 {
		return fmt.Errorf("no results for %s", waiting)
	}
	return nil
}

func TestTheProviderRefusesWhatRealOnesDo(t *testing.T) {
	const (
		result = `{"role":"tool","tool_call_id":"c","content":"ok"}`
		good   = `{"tools":[{"type":"function","function":{"name":"run","parameters":{"type":"object"}}}],"messages":[{"role":"user","content":"Go."},` +
			`{"role":"assistant","reasoning_content":"Hm.","tool_calls":[{"id":"c","type":"function","function":{"name":"run","arguments":"{}"}}]},` + result + `]}`
	)
	thoughts := map[string]string{"c": "Hm."}
	if _, err := parse([]byte(good), thoughts); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ from, to, want string }{
		{`{"tools"`, `{"store":false,"tools"`, "unknown field"},
		{`"content":"Go."`, `"content":"Go.","cache_control":{}`, "unknown field"},
		{`"user"`, `"developer"`, "unknown role"},
		{`"function"`, `"custom"`, "unknown tool type"},
		{`"run"`, `"shell.run"`, "tool name"},
		{`"run"`, `"` + strings.Repeat("n", 65) + `"`, "tool name"},
		{`"reasoning_content":"Hm.",`, ``, "reasoning_content"},
		{result, result + "," + result, "no such call"},
		{result, `{"role":"user","content":"And?"},` + result, "before the results"},
		{"," + result, ``, "no results"},
	} {
		if _, err := parse([]byte(strings.Replace(good, c.from, c.to, 1)), thoughts); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %s for %s: got %v, want %s", c.to, c.from, err, c.want)
		}
	}
}
