package chat

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/bridge/internal/adapt"
	"github.com/ralphflow/ralphflow/bridge/internal/codectest"
	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

type items = []llm.Item

func user(text string) llm.Item      { return llm.NewMessage(llm.User, text) }
func assistant(text string) llm.Item { return llm.NewMessage(llm.Assistant, text) }
func system(text string) llm.Item    { return llm.NewMessage(llm.System, text) }
func developer(text string) llm.Item { return llm.NewMessage(llm.Developer, text) }
func out(id string) llm.Item         { return llm.NewOutput(id, "ok") }

func called(id string) llm.Item {
	return llm.Item{Type: llm.FunctionCall, CallID: id, Name: "f", Arguments: "{}"}
}

func thought(text string) llm.Item {
	return llm.Item{Type: llm.Reasoning, Content: []llm.Part{llm.NewPart(text)}}
}

func adaptAndEncode(req *llm.Request, target *wire.Target) ([]byte, error) {
	adapted, _, err := adapt.Request(req, target)
	if err != nil {
		return nil, err
	}
	return EncodeRequest(adapted, target)
}

func encode(t *testing.T, req *llm.Request, target *wire.Target) string {
	t.Helper()
	body, err := adaptAndEncode(req, target)
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}

// outline writes the messages as "role[call ids]: content", separated by bars.
func outline(t *testing.T, req *llm.Request, target *wire.Target) string {
	t.Helper()
	var body struct {
		Messages []struct {
			Role             string
			Content          *string
			ReasoningContent string                `json:"reasoning_content"`
			ToolCalls        []struct{ ID string } `json:"tool_calls"`
			ToolCallID       string                `json:"tool_call_id"`
		}
	}
	if err := json.Unmarshal([]byte(encode(t, req, target)), &body); err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, m := range body.Messages {
		var calls strings.Builder
		for _, c := range m.ToolCalls {
			calls.WriteString("[" + c.ID + "]")
		}
		line := m.Role + calls.String()
		if m.ToolCallID != "" {
			line += "[" + m.ToolCallID + "]"
		}
		if m.ReasoningContent != "" {
			line += "(" + m.ReasoningContent + ")"
		}
		if m.Content != nil {
			line += ": " + *m.Content
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, " | ")
}

func TestHistoryRepair(t *testing.T) {
	long := strings.Repeat("x", 70)
	for name, c := range map[string]struct {
		input items
		want  string
	}{
		"parallel calls share a message":       {items{called("a"), called("b"), out("b"), out("a")}, "assistant[a][b] | tool[a]: ok | tool[b]: ok"},
		"a result overtakes a message":         {items{called("a"), developer("x"), out("a")}, "assistant[a] | tool[a]: ok | user: x"},
		"text after a call joins it":           {items{called("a"), assistant("x"), out("a")}, "assistant[a]: x | tool[a]: ok"},
		"text before a call joins it":          {items{assistant("x"), called("a"), out("a")}, "assistant[a]: x | tool[a]: ok"},
		"an interrupted call is aborted":       {items{called("a"), user("hi")}, "assistant[a] | tool[a]: This call was aborted before it returned a result. | user: hi"},
		"an orphan result is user text":        {items{user("hi"), out("z")}, "user: hi | user: Result of tool call z:\nok"},
		"a result with no id is user text":     {items{user("hi"), out("")}, "user: hi | user: Result of tool call:\nok"},
		"the last of two results wins":         {items{called("a"), out("a"), llm.NewOutput("a", "new")}, "assistant[a] | tool[a]: new"},
		"a result already seen stays":          {items{called("a"), out("a"), assistant("x"), llm.NewOutput("a", "new")}, "assistant[a] | tool[a]: ok | assistant: x | user: Result of tool call a:\nnew"},
		"a tool-only turn has no text":         {items{assistant(""), called("a"), out("a")}, "assistant[a] | tool[a]: ok"},
		"an empty result keeps its content":    {items{called("a"), llm.NewOutput("a", "")}, "assistant[a] | tool[a]: "},
		"an id that recurs is made unique":     {items{called("a"), out("a"), called("a"), llm.NewOutput("a", "2")}, "assistant[a] | tool[a]: ok | assistant[a_2] | tool[a_2]: 2"},
		"one id twice in a turn":               {items{called("a"), called("a"), out("a"), llm.NewOutput("a", "2")}, "assistant[a][a_2] | tool[a]: ok | tool[a_2]: 2"},
		"an illegal id is made legal":          {items{called("f:0"), out("f:0")}, "assistant[f_0_1] | tool[f_0_1]: ok"},
		"a long id is shortened":               {items{called(long), out(long)}, "assistant[" + long[:32] + "_1] | tool[" + long[:32] + "_1]: ok"},
		"reasoning goes with its turn":         {items{thought("r"), called("a"), out("a"), thought("s"), assistant("x")}, "assistant[a](r) | tool[a]: ok | assistant(s): x"},
		"reasoning that led nowhere is left":   {items{user("a"), thought("r"), user("b"), assistant("x")}, "user: a | user: b | assistant: x"},
		"several parts are sent as one string": {items{{Type: llm.Message, Role: llm.User, Content: []llm.Part{llm.NewPart("a"), llm.NewPart("b")}}}, "user: a\n\nb"},
	} {
		t.Run(name, func(t *testing.T) {
			codectest.Expect(t, outline(t, &llm.Request{Input: c.input}, &wire.Target{Quirks: wire.Quirks{Reasoning: wire.InReasoningContent}}), c.want)
		})
	}
}

func TestSystemRoles(t *testing.T) {
	req := &llm.Request{Instructions: "i", Input: items{developer("d"), user("u"), system("s")}}
	for name, c := range map[string]struct {
		quirks wire.Quirks
		want   string
	}{
		"one system message, first": {wire.Quirks{}, "system: i\n\nd | user: u | user: s"},
		"no developer role":         {wire.Quirks{LateSystem: true}, "system: i | system: d | user: u | system: s"},
		"every role":                {wire.Quirks{LateSystem: true, DeveloperRole: true}, "system: i | developer: d | user: u | system: s"},
	} {
		t.Run(name, func(t *testing.T) { codectest.Expect(t, outline(t, req, &wire.Target{Quirks: c.quirks}), c.want) })
	}
}

func TestLongerConversationExtendsTheBody(t *testing.T) {
	turns := []items{
		{user("<u> & é")}, {system("s")}, {developer("d")}, {out("orphan")},
		{thought("r"), assistant("x"), user("go on")},
		{thought("cut off"), user("go on")},
		{thought("r"), called("f:0"), called("a"), out("f:0"), out("a")},
		{assistant("x"), called("a"), user("interrupted")},
	}
	random := rand.New(rand.NewPCG(5, 6))
	for _, quirks := range []wire.Quirks{{}, {Reasoning: wire.InThinkTags}, {LateSystem: true, NeedsReasoning: true, NeedsSignature: true}} {
		req := &llm.Request{Instructions: "i", Input: items{user("task")}, Tools: []llm.Tool{{Name: "f"}}}
		var earlier string
		for range 80 {
			body := encode(t, req, &wire.Target{Quirks: quirks})
			if !strings.HasPrefix(body, strings.TrimSuffix(earlier, "]}")) {
				t.Fatalf("%s\ndoes not extend\n%s", body, earlier)
			}
			earlier = body
			req.Input = append(req.Input, turns[random.IntN(len(turns))]...)
		}
	}
}
