package runfiles_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/runfiles"
	"github.com/ralphflow/ralphflow/workflow"
)

const awkward = " M a.go\n---\n```\n# not a heading <script>\x1b[31m\n  ---\n"

type fixture struct {
	*testing.T
	store runfiles.Store
	log   *runfiles.Log
	now   time.Time
}

func newRun(t *testing.T) *fixture {
	f := &fixture{T: t, store: runfiles.Store{Store: artifacts.Store{Master: t.TempDir(), Copy: t.TempDir()}}, now: time.Unix(1e9, 0)}
	definition, err := workflow.Parse("w", []byte(`steps: [{id: my_step, do: " indented\nlines\n", check: "yes", verify: "true"}]`))
	f.must(err)
	f.log, err = f.store.Create(engine.Event{
		Type: engine.WorkflowStart, Settings: &engine.Settings{Budget: definition.Budget},
		Start: &engine.Start{Run: "r1", Workflow: "w", Task: awkward, Definition: definition},
	}, f.now)
	f.must(err)
	f.decide()
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) append(e engine.Event) {
	f.Helper()
	f.now = f.now.Add(time.Second)
	_, err := f.log.Append(e, f.now)
	f.must(err)
}

func (f *fixture) decide() {
	for tasks := engine.Pending(f.log.State()); len(tasks) > 0 && tasks[0].ID.Kind == engine.Record; tasks = engine.Pending(f.log.State()) {
		f.append(tasks[0].Event)
	}
}

func (f *fixture) result(e engine.Event) {
	e.Step, e.Attempt = "my_step", f.log.State().Attempt.ID
	f.append(e)
	f.decide()
}

func (f *fixture) read(dir, name string) []byte {
	f.Helper()
	data, err := os.ReadFile(filepath.Join(dir, "r1", name))
	f.must(err)
	return data
}

func (f *fixture) overwriteLog(dir string, data []byte) {
	f.must(os.WriteFile(filepath.Join(dir, "r1", "events.jsonl"), data, 0o600))
}

func TestTheReportTellsEachAttemptAndKeepsForeignTextAsText(t *testing.T) {
	f := newRun(t)
	changes := &engine.Changes{Files: []engine.FileChange{{Status: "A", Path: "a`b|c.go"}}, More: 2}
	f.result(engine.Event{Type: engine.ModelCall, Model: "m", Usage: &engine.Usage{Calls: 1, InputTokens: 100, CachedTokens: 40, OutputTokens: 7, CostUSD: new(0.002)}})
	f.result(engine.Event{Type: engine.DoneDetected, Summary: "It works.", Changes: changes})
	f.result(engine.Event{Type: engine.VerifyResult, Outcome: engine.Failed, Reason: awkward, Commands: []engine.CommandResult{{Command: "true", ExitCode: 1}}})
	f.result(engine.Event{Type: engine.DoneDetected, Tree: "t1"})
	f.result(engine.Event{Type: engine.VerifyResult, Outcome: engine.Passed, Commands: []engine.CommandResult{{Command: "true", OK: true}}})
	f.result(engine.Event{Type: engine.VoteResult, Model: "m", Outcome: engine.Passed, Reason: "See a.go:3."})
	f.must(f.log.Settle())

	want, err := os.ReadFile("testdata/report.md")
	if got := f.read(f.store.Copy, "report.md"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("testdata/report.md (%v) differs from:\n%s", err, got)
	}
	header, ok := f.store.Finished("r1")
	if want := runfiles.HeaderOf(f.log.State()); !ok || header != want {
		t.Errorf("state.md says %+v, want %+v", header, want)
	}
}

func TestTheFrozenWorkflowReadsBackAsItself(t *testing.T) {
	f := newRun(t)
	again, err := workflow.Parse("frozen", f.read(f.store.Copy, "workflow.yaml"))
	if want := f.log.State().Start.Definition; err != nil || !reflect.DeepEqual(again, want) {
		t.Errorf("got %+v, %v; want %+v", again, err, want)
	}
}

func TestATornLastLineLosesNothingThatWasRecorded(t *testing.T) {
	f := newRun(t)
	want := f.log.State()
	f.overwriteLog(f.store.Master, append(f.read(f.store.Master, "events.jsonl"), `{"v":1,"seq":3,"ev`+strings.Repeat("x", 500)...))
	var err error
	if f.log, err = f.store.Open("r1"); err != nil || !reflect.DeepEqual(f.log.State(), want) {
		t.Fatalf("got %+v, %v; want %+v", f.log, err, want)
	}
	f.result(engine.Event{Type: engine.DoneDetected})
	if state, err := f.store.State("r1"); err != nil || state.Seq != 3 {
		t.Errorf("got event %d, %v", state.Seq, err)
	}
}

func TestTheCopyIsRepairedAtTheNextEvent(t *testing.T) {
	for name, damage := range map[string]func(*fixture){
		"deleted": func(f *fixture) { f.must(os.RemoveAll(f.store.Copy)) },
		"edited":  func(f *fixture) { f.overwriteLog(f.store.Copy, []byte("{}\n")) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newRun(t)
			damage(f)
			f.result(engine.Event{Type: engine.DoneDetected})
			if !bytes.Equal(f.read(f.store.Copy, "events.jsonl"), f.read(f.store.Master, "events.jsonl")) {
				t.Error("the copy differs from the master")
			}
			f.read(f.store.Copy, "workflow.yaml")
		})
	}
}

func TestAStaleEventIsNotWritten(t *testing.T) {
	f := newRun(t)
	before := f.read(f.store.Master, "events.jsonl")
	_, err := f.log.Append(engine.Event{Type: engine.DoneDetected, Attempt: 7}, f.now)
	if !errors.Is(err, runfiles.ErrStale) || !bytes.Equal(f.read(f.store.Master, "events.jsonl"), before) {
		t.Errorf("got %v", err)
	}
}
