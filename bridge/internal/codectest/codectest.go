// Package codectest checks a decoder of replies against the transcripts in its testdata.
package codectest

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/internal/wiretest"
	"github.com/ralphflow/ralphflow/llm"
)

var update = flag.Bool("update", false, "rewrite the .want files in testdata")

// NewDecoder is a codec's function of that name.
type NewDecoder func([]llm.Item, *wire.Target) wire.Decoder

// Transcripts decodes each testdata/NAME.sse, whole and in reads of every small
// size. To add a case, save a response body, run with -update and read NAME.want.
func Transcripts(t *testing.T, protocol string, newDecoder NewDecoder) {
	paths, err := filepath.Glob("testdata/*.sse")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no transcripts: %v", err)
	}
	for _, path := range paths {
		stem := strings.TrimSuffix(path, ".sse")
		t.Run(filepath.Base(stem), func(t *testing.T) {
			body := ReadFile(t, path)
			got := narrate(t, protocol, newDecoder, strings.NewReader(body))
			if *update {
				if err := os.WriteFile(stem+".want", []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			Expect(t, got, ReadFile(t, stem+".want"))
			random := rand.New(rand.NewPCG(1, 2))
			for longest := 1; longest <= 40; longest++ {
				Expect(t, narrate(t, protocol, newDecoder, wiretest.InPieces(random, body, longest)), got)
			}
		})
	}
}

// narrate writes a body's events one to a line, and checks that they agree
// with each other and with the response.
func narrate(t *testing.T, protocol string, newDecoder NewDecoder, body io.Reader) string {
	t.Helper()
	var out strings.Builder
	var grown []string
	done := map[int]*llm.Item{}
	target := &wire.Target{Protocol: protocol, Issuer: "p/m"}
	for event, err := range wire.DecodeReply(body, newDecoder(nil, target), target) {
		if failure, ok := errors.AsType[*llm.Error](err); ok {
			fmt.Fprintf(&out, "error %s code=%q wait=%s: %v\n", failure.Kind, failure.Code, failure.RetryAfter, failure)
			continue
		}
		switch event.Type {
		case llm.ItemAdded:
			if event.Index != len(grown) {
				t.Errorf("item %d was added as %d", len(grown), event.Index)
			}
			grown = append(grown, "")
			fmt.Fprintf(&out, "added %d %s\n", event.Index, event.Item.Type)
		case llm.ItemDelta:
			grown[event.Index] += event.Delta
			fmt.Fprintf(&out, "delta %d %q\n", event.Index, event.Delta)
		case llm.ItemDone:
			done[event.Index] = event.Item
			fmt.Fprintf(&out, "done %d %s\n", event.Index, AsJSON(t, event.Item))
		case llm.Completed:
			var items []llm.Item
			for i, text := range grown {
				if item := done[i]; item != nil {
					items = append(items, *item)
					Expect(t, item.Text()+item.Arguments, text)
				}
			}
			Expect(t, AsJSON(t, event.Response.Output), AsJSON(t, items))
			fmt.Fprintf(&out, "completed %s %+v\n", event.Response.Stop, event.Response.Usage)
		default:
			t.Fatalf("event %+v, error %v", event, err)
		}
	}
	return out.String()
}

// AsJSON writes a value with its maps in order.
func AsJSON(t *testing.T, value any) string {
	t.Helper()
	data, err := json.Marshal(value, json.Deterministic(true), jsonv1.OmitEmptyWithLegacySemantics(true))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// Expect fails the test if two texts differ.
func Expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// ReadFile returns a file's text, or ends the test.
func ReadFile(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
