package chat

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/bridge/internal/codectest"
	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

func expectIn(t *testing.T, body, want string) {
	t.Helper()
	if !strings.Contains(body, want) {
		t.Errorf("%s\nlacks\n%s", body, want)
	}
}

func TestBodyIsCompactAndAsksForUsage(t *testing.T) {
	req := &llm.Request{
		Input: items{user("a < b && c")},
		Tools: []llm.Tool{{Name: "f", Description: "<d>", Parameters: json.RawMessage(`{"type": "object", "properties": {"z": {}, "a": {}}}`)}},
	}
	codectest.Expect(t, encode(t, req, &wire.Target{Model: "m"}), `{"model":"m","stream":true,"stream_options":{"include_usage":true},`+
		`"tools":[{"type":"function","function":{"name":"f","description":"<d>","parameters":{"type":"object","properties":{"z":{},"a":{}}}}}],`+
		`"messages":[{"role":"user","content":"a < b && c"}]}`)
}

func TestOutputCapIsClampedToTheModel(t *testing.T) {
	for _, c := range []struct {
		asked, limit int
		want         string
	}{{64000, 8192, "8192"}, {100, 8192, "100"}, {0, 8192, "8192"}, {100, 0, "100"}} {
		expectIn(t, encode(t, &llm.Request{MaxOutputTokens: c.asked}, &wire.Target{MaxOutputTokens: c.limit}), `"max_tokens":`+c.want+",")
	}
}

func TestArgumentsThatAreNoObjectAreReplayedEmpty(t *testing.T) {
	for _, arguments := range []string{"", " ", "null", "[1]", `"x"`, `{"p":`, "{}{}"} {
		item := called("a")
		item.Arguments = arguments
		expectIn(t, encode(t, &llm.Request{Input: items{item}}, &wire.Target{}), `"arguments":"{}"`)
	}
}

func TestSchemaGetsARootType(t *testing.T) {
	for schema, want := range map[string]string{
		``:                  `{"type":"object","properties":{}}`,
		`null`:              `{"type":"object","properties":{}}`,
		`{"type":"object"}`: `{"type":"object","properties":{}}`,
		`{"oneOf":[{}]}`:    `{"type":"object","properties":{},"oneOf":[{}]}`,
	} {
		req := &llm.Request{Tools: []llm.Tool{{Name: "f", Parameters: json.RawMessage(schema)}}}
		expectIn(t, encode(t, req, &wire.Target{}), `"parameters":`+want)
	}
}

func TestMalformedRequestsAreRefused(t *testing.T) {
	for want, req := range map[string]*llm.Request{
		`tool "f"`:            {Tools: []llm.Tool{{Name: "f", Parameters: json.RawMessage(`[`)}}},
		`unknown type "song"`: {Input: items{{Type: "song"}}},
		`unknown role "bard"`: {Input: items{llm.NewMessage("bard", "x")}},
	} {
		if _, err := adaptAndEncode(req, &wire.Target{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// replay sends a transcript's reply back as history, by way of its stored form.
func replay(t *testing.T, transcript string, target *wire.Target) string {
	t.Helper()
	response, err := decode(strings.NewReader(codectest.ReadFile(t, "testdata/"+transcript+".sse")))
	if err != nil {
		t.Fatal(err)
	}
	var req llm.Request
	if err := json.Unmarshal([]byte(codectest.AsJSON(t, response.Output)), &req.Input); err != nil {
		t.Fatal(err)
	}
	return encode(t, &req, target)
}

func TestStateGoesBackOnlyToItsIssuer(t *testing.T) {
	for transcript, want := range map[string]string{
		"reasoning-then-text-then-call":         `"content":"On it.","reasoning_content":"Let me look.","tool_calls"`,
		"reasoning-under-its-other-name":        `"reasoning":"r"`,
		"think-tags-cut-anywhere":               `"content":"<think>r < s</think>\n\na"`,
		"thought-signature-stays-with-its-call": `"extra_content":{"google":{"thought_signature":"S"}}},{"id":"b"`,
		"reasoning-details-are-joined-and-kept-in-order": `"reasoning_details":[` +
			`{"format":"anthropic-claude-v1","index":0,"signature":"S","text":"ab","type":"reasoning.text"},{"type":"reasoning.encrypted","data":"E"}]`,
	} {
		t.Run(transcript, func(t *testing.T) {
			expectIn(t, replay(t, transcript, &wire.Target{Issuer: "p/m"}), want)
			foreign := replay(t, transcript, &wire.Target{Issuer: "p/other"})
			for _, trace := range []string{"reasoning", "think", "signature"} {
				if strings.Contains(foreign, trace) {
					t.Errorf("another model was sent %s", foreign)
				}
			}
		})
	}
}

func TestOnlyAnUnsignedFirstCallGetsTheWaiver(t *testing.T) {
	const transcript = "thought-signature-stays-with-its-call"
	for issuer, want := range map[string]int{"p/m": 0, "p/other": 1} {
		body := replay(t, transcript, &wire.Target{Issuer: issuer, Quirks: wire.Quirks{NeedsSignature: true}})
		if strings.Count(body, string(waivedSignature)) != want {
			t.Errorf("want %d waivers for %s in %s", want, issuer, body)
		}
	}
}

func TestCallIDsAreUniqueAcrossTurnsAndGoBackAsIssued(t *testing.T) {
	issuer := &wire.Target{Issuer: "kimi/m", Quirks: wire.Quirks{OwnCallIDs: true}}
	var req llm.Request
	for range 2 {
		body := strings.NewReader(codectest.ReadFile(t, "testdata/illegal-id-is-replaced.sse"))
		response, err := llm.Collect(events(body, req.Input, issuer))
		if err != nil {
			t.Fatal(err)
		}
		req.Input = append(req.Input, response.Output[0], out(response.Output[0].CallID))
	}
	const second = " | assistant[functions_f_0_2] | tool[functions_f_0_2]: ok"
	codectest.Expect(t, outline(t, &req, issuer), "assistant[functions.f:0] | tool[functions.f:0]: ok"+second)
	codectest.Expect(t, outline(t, &req, &wire.Target{}), "assistant[functions_f_0_1] | tool[functions_f_0_1]: ok"+second)
}
