//go:build unix

package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/internal/proc"
	"github.com/ralphflow/ralphflow/llm"
)

// step is how the scripted model answers one request.
type step struct {
	llm.Response
	err error
	// cut sends an event before err.
	cut bool
}

func says(text string) step {
	return step{Response: llm.Response{Output: []llm.Item{llm.NewMessage(llm.Assistant, text)}, Stop: llm.StopEnd}}
}

func calls(items ...llm.Item) step {
	return step{Response: llm.Response{Output: items, Stop: llm.StopToolCall}}
}

func fails(kind llm.ErrorKind) step { return step{err: &llm.Error{Kind: kind, Message: string(kind)}} }

func (s step) stopping(reason llm.StopReason) step {
	s.Stop = reason
	return s
}

func (s step) using(input, output int) step {
	s.Usage = llm.Usage{InputTokens: input, OutputTokens: output}
	return s
}

type args = map[string]any

// call takes its arguments as a map, or as the string that the model wrote.
func call(name string, arguments any) llm.Item {
	written, ok := arguments.(string)
	if !ok {
		data, _ := json.Marshal(arguments)
		written = string(data)
	}
	return llm.Item{Type: llm.FunctionCall, Name: name, Arguments: written}
}

func shell(command string) llm.Item { return call("shell", args{"command": command}) }

// fixture is an agent in a real folder, and the scripted model behind it.
type fixture struct {
	*Agent
	t            *testing.T
	transcript   string
	conversation *Conversation
	script       []step
	requests     []*llm.Request
	// maxBytes, unless 0, is the longest history that the model accepts.
	maxBytes int
}

func setup(t *testing.T, script ...step) *fixture {
	root := t.TempDir()
	f := &fixture{t: t, script: script, transcript: filepath.Join(t.TempDir(), "new", "do.jsonl")}
	f.Agent = &Agent{
		Client: f, Root: root, Dir: root,
		Shell: proc.NewScope([]string{"PATH=" + os.Getenv("PATH")}),
		Files: func(context.Context) (files []string, err error) {
			err = fs.WalkDir(os.DirFS(root), ".", func(path string, d fs.DirEntry, err error) error {
				if err == nil && !d.IsDir() && !strings.HasSuffix(path, ".ignored") {
					files = append(files, path)
				}
				return err
			})
			return files, err
		},
	}
	t.Cleanup(f.Shell.Close)
	f.reopen()
	return f
}

func (f *fixture) Stream(_ context.Context, req *llm.Request) iter.Seq2[llm.Event, error] {
	f.checkValid(req)
	f.requests = append(f.requests, req)
	next := fails(llm.ContextOverflow)
	if f.maxBytes == 0 || len(asJSON(req.Input)) <= f.maxBytes {
		if len(f.script) == 0 {
			f.t.Fatalf("request %d was not expected", len(f.requests))
		}
		next, f.script = f.script[0], f.script[1:]
	}
	for i, item := range next.Output {
		if item.Type == llm.FunctionCall {
			next.Output[i].CallID = fmt.Sprintf("call_%d_%d", len(f.requests), i)
		}
	}
	return func(yield func(llm.Event, error) bool) {
		if !next.cut || yield(llm.Event{Type: llm.ItemDelta}, nil) {
			yield(llm.Event{Type: llm.Completed, Response: &next.Response}, next.err)
		}
	}
}

// checkValid refuses what a provider would.
func (f *fixture) checkValid(req *llm.Request) {
	open := map[string]bool{}
	for _, item := range req.Input {
		switch {
		case item.Type == llm.FunctionCall:
			open[item.CallID] = true
			var object map[string]any
			if json.Unmarshal([]byte(item.Arguments), &object) != nil || object == nil {
				f.t.Errorf("arguments are no object: %q", item.Arguments)
			}
		case item.Type == llm.FunctionCallOutput:
			if !open[item.CallID] || item.Text() == "" {
				f.t.Errorf("stray or empty result for %s", item.CallID)
			}
			delete(open, item.CallID)
		case item.Role == llm.User && len(open) > 0:
			f.t.Errorf("a message comes before the results of %v", open)
		}
	}
	if len(open) > 0 {
		f.t.Errorf("no result for %v", open)
	}
}

// reopen forgets all that is not on disk.
func (f *fixture) reopen() {
	c, err := Open(f.transcript)
	f.must(err)
	f.t.Cleanup(func() { f.must(c.Close()) })
	f.conversation = c
}

func (f *fixture) try(key string) (Reply, error) {
	return f.Ask(f.t.Context(), f.conversation, Prompt{Key: key, Text: "task " + key})
}

func (f *fixture) ask(key string) Reply {
	f.t.Helper()
	reply, err := f.try(key)
	f.must(err)
	return reply
}

// use has the model make the calls in one turn, and returns their results.
func (f *fixture) use(items ...llm.Item) []string {
	f.t.Helper()
	f.script = append(f.script, calls(items...), says("done"))
	f.ask(fmt.Sprint(len(f.requests)))
	results := f.results()
	return results[len(results)-len(items):]
}

// sent is the history in the latest request.
func (f *fixture) sent() []llm.Item { return f.requests[len(f.requests)-1].Input }

func (f *fixture) results() (texts []string) {
	for _, item := range f.sent() {
		if item.Type == llm.FunctionCallOutput {
			texts = append(texts, item.Text())
		}
	}
	return texts
}

func (f *fixture) write(name, content string) {
	path := filepath.Join(f.Root, name)
	f.must(os.MkdirAll(filepath.Dir(path), 0o755))
	f.must(os.WriteFile(path, []byte(content), 0o644))
}

// read returns "absent" for a file that cannot be read.
func (f *fixture) read(name string) string {
	data, err := os.ReadFile(filepath.Join(f.Root, name))
	if err != nil {
		return "absent"
	}
	return string(data)
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func asJSON(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func contains(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %q", want, shorten(got, 600))
		}
	}
}

func lacks(t *testing.T, got, unwanted string) {
	t.Helper()
	if strings.Contains(got, unwanted) {
		t.Errorf("found %q in %q", unwanted, shorten(got, 600))
	}
}
