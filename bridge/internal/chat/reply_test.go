package chat

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/ralphflow/ralphflow/bridge/internal/codectest"
	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/internal/wiretest"
	"github.com/ralphflow/ralphflow/llm"
)

func events(body io.Reader, history []llm.Item, target *wire.Target) iter.Seq2[llm.Event, error] {
	return wire.DecodeReply(body, NewDecoder(history, target), target)
}

func decode(body io.Reader) (*llm.Response, error) {
	return llm.Collect(events(body, nil, &wire.Target{Issuer: "p/m"}))
}

func TestTranscripts(t *testing.T) { codectest.Transcripts(t, wire.Chat, NewDecoder) }

func textChunk(text string) string {
	return fmt.Sprintf("data: {\"choices\":[{\"delta\":{\"content\":%q}}]}\n\n", text)
}

const doneEvent = "data: [DONE]\n\n"

func TestDeltaBoundariesChangeNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, text := range []string{" \n<think>a <</b> </thin</think>\n\n c <think>", "  <thin", " <thing>", "<think></think>a", "<think>a</"} {
		want, err := decode(strings.NewReader(textChunk(text) + doneEvent))
		if err != nil {
			t.Fatal(err)
		}
		for range 100 {
			var body strings.Builder
			for _, piece := range wiretest.CutUp(random, text, 6) {
				body.WriteString(textChunk(piece))
			}
			got, err := decode(strings.NewReader(body.String() + doneEvent))
			if err != nil {
				t.Fatal(err)
			}
			codectest.Expect(t, codectest.AsJSON(t, got), codectest.AsJSON(t, want))
		}
	}
}

func TestNoCutBeforeTheFinishReasonCompletes(t *testing.T) {
	body := codectest.ReadFile(t, "testdata/reasoning-then-text-then-call.sse")
	for n := range strings.Index(body, "finish_reason") {
		_, err := decode(strings.NewReader(body[:n]))
		if failure, ok := errors.AsType[*llm.Error](err); !ok || failure.Kind != llm.Unavailable {
			t.Fatalf("cut at byte %d: %v", n, err)
		}
	}
}

func TestReadErrorMattersOnlyBeforeTheFinishReason(t *testing.T) {
	reset := errors.New("connection reset")
	if _, err := decode(io.MultiReader(strings.NewReader(textChunk("a")), iotest.ErrReader(reset))); !errors.Is(err, reset) {
		t.Errorf("before: %v", err)
	}
	finished := codectest.ReadFile(t, "testdata/cut-after-the-finish-reason.sse")
	if _, err := decode(io.MultiReader(strings.NewReader(finished), iotest.ErrReader(reset))); err != nil {
		t.Errorf("after: %v", err)
	}
}

func TestLongLineAfterManyKeepAlives(t *testing.T) {
	text := strings.Repeat("é", 1<<19)
	response, err := decode(strings.NewReader(strings.Repeat(": ping\n\n", 5000) + textChunk(text) + doneEvent))
	if err != nil || response.Output[0].Text() != text {
		t.Fatalf("the text did not arrive whole: %v", err)
	}
}

// endless repeats its text for ever.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func TestEndlessRepliesAreRefused(t *testing.T) {
	filler := strings.Repeat("x", 1<<16)
	for name, c := range map[string]struct{ text, want string }{
		"line":  {filler, "over 8 MiB"},
		"event": {"data: " + filler + "\n", "over 8 MiB"},
		"page":  {filler + "\n", "over 8 MiB"},
		"text":  {textChunk(filler), "over 64 MiB"},
		"calls": {`data: {"choices":[{"delta":{"tool_calls":[{"function":{"name":"f","arguments":"{}"}}]}}]}` + "\n\n", "over 1024 tool calls"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := decode(&endless{text: c.text}); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}
