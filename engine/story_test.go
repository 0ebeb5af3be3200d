package engine_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/workflow"
)

// A story file holds a workflow, lines of "EVENT => WHAT FOLLOWS", and any children. EVENT is
// a verb of story.event with key=value words. WHAT FOLLOWS lists the decisions
// that the engine then records, and the tasks that it waits for.
func TestStories(t *testing.T) {
	files, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(files) == 0 {
		t.Fatalf("no stories: %v", err)
	}
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(file)
			if err != nil {
				t.Fatal(err)
			}
			definition, err := workflow.Parse(file, archive.Files[0].Data)
			if err != nil {
				t.Fatal(err)
			}
			definition.Children = map[string]*workflow.Workflow{}
			for _, child := range archive.Files[2:] {
				if definition.Children[child.Name], err = workflow.Parse(child.Name, child.Data); err != nil {
					t.Fatal(err)
				}
			}
			s := story{t: t, definition: definition}
			for line := range strings.Lines(string(archive.Files[1].Data)) {
				action, want, found := strings.Cut(line, "=>")
				if !found {
					continue
				}
				if got := s.tell(action); got != strings.TrimSpace(want) {
					t.Fatalf("%s\n got: %s\nwant:%s", action, got, want)
				}
			}
		})
	}
}

type story struct {
	t          *testing.T
	definition *workflow.Workflow
	state      engine.State
}

func (s *story) tell(action string) string {
	words := strings.Fields(action)
	args := map[string]string{}
	for _, word := range words[1:] {
		key, value, _ := strings.Cut(word, "=")
		args[key] = value
	}
	var ok bool
	if s.state, ok = engine.Apply(s.state, s.event(words[0], args)); !ok {
		return "ignored"
	}
	if _, crashed := args["then-crash"]; crashed {
		return "crashed"
	}
	var told []string
	for {
		tasks := engine.Pending(s.state)
		if len(tasks) == 0 || tasks[0].ID.Kind != engine.Record {
			for _, task := range tasks {
				told = append(told, describeTask(task, s.state))
			}
			break
		}
		tasks[0].Event.Seq, tasks[0].Event.Time = s.state.Seq, s.state.Updated
		if s.state, ok = engine.Apply(s.state, tasks[0].Event); !ok {
			s.t.Fatalf("the engine refused its own decision %+v", tasks[0].Event)
		}
		told = append(told, describeDecision(tasks[0].Event)...)
	}
	if len(told) == 0 {
		return string(s.state.Status)
	}
	return strings.Join(told, "; ")
}

var results = map[string]engine.EventType{
	"require": engine.RequireResult, "done": engine.DoneDetected, "stop": engine.DoStopped,
	"verify": engine.VerifyResult, "vote": engine.VoteResult,
	"list": engine.ItemsListed, "ready": engine.BranchReady, "merge": engine.MergeResult,
	"commit": engine.Committed, "reset": engine.StepReset, "steer": engine.Steer, "rewind": engine.Rewind,
	"interrupt": engine.WorkflowInterrupted, "cancel": engine.WorkflowCancelled,
	"forge-result": engine.CheckResult, "forge-end": engine.WorkflowEnd,
}

func (s *story) event(verb string, args map[string]string) engine.Event {
	number := func(key string, otherwise int) int {
		if n, err := strconv.Atoi(args[key]); err == nil {
			return n
		}
		return otherwise
	}
	thread := s.state.Focus()
	if branch := args["in"]; branch != "" {
		thread, _ = s.state.In(branch)
	}
	a := thread.Attempt
	e := engine.Event{
		Branch: thread.Branch.ID, Onto: args["onto"], Trees: map[string]string{},
		Type: results[verb], Step: cmp.Or(args["step"], a.Step), Attempt: number("attempt", a.ID), Round: number("round", a.Round),
		Voter: number("voter", 0), Tree: args["tree"], Reason: args["why"], Seq: s.state.Seq + 1, Heard: number("heard", 0),
		Adopted: args["adopted"] != "", Time: s.state.Updated.Add(time.Duration(number("minutes", 0)) * time.Minute),
	}
	for key, value := range args {
		if value == "" && key != "then-crash" {
			e.Outcome = engine.Outcome(key)
		}
	}
	for other := range s.state.Threads() {
		e.Trees[other.Branch.Folder] = cmp.Or(args["folder-"+other.Branch.Folder], other.Tree)
	}
	for name := range strings.FieldsFuncSeq(args["items"], func(r rune) bool { return r == ',' }) {
		e.Items = append(e.Items, engine.Item{Name: name})
	}
	if outputs := args["outputs"]; outputs != "" && json.Unmarshal([]byte(outputs), &e.Outputs) != nil {
		s.t.Fatalf("bad outputs %s", outputs)
	}
	switch verb {
	case "start":
		e.Type, e.Tree = engine.WorkflowStart, "t0"
		e.Start = &engine.Start{Run: "r", Definition: s.definition, Commit: args["commit"] != ""}
		e.Settings = &engine.Settings{Model: args["model"], CheckModel: args["check-model"], Budget: s.definition.Budget}
	case "resume":
		e.Type, e.Gate = engine.WorkflowResumed, engine.Gate(args["gate"])
		settings := s.state.Settings
		settings.Budget.Attempts = number("max-attempts", settings.Budget.Attempts)
		settings.Budget.Tokens = number("max-tokens", settings.Budget.Tokens)
		settings.Budget.Cost += float64(number("more-cost", 0))
		if test := args["test"]; test != "" {
			settings.Commands = map[string]string{"test": test}
		}
		e.Settings = &settings
	case "spend":
		e.Type, e.Usage = engine.ModelCall, &engine.Usage{Calls: 1, InputTokens: number("tokens", 0), CostUSD: new(float64(number("cost", 0)))}
	}
	if e.Type == "" {
		s.t.Fatalf("unknown verb %q", verb)
	}
	return e
}

func describeDecision(e engine.Event) []string {
	switch e.Type {
	case engine.CheckResult:
		return []string{fmt.Sprintf("%s %s", e.Step, e.Outcome)}
	case engine.FailCountIncrement:
		return []string{fmt.Sprintf("count %d", e.FailCount)}
	case engine.WorkflowPaused:
		return []string{strings.TrimSpace(fmt.Sprintf("paused %s %s", e.PauseReason, e.Gate))}
	case engine.BranchPaused:
		return []string{fmt.Sprintf("%s held by %s", e.Branch, e.PauseReason)}
	case engine.WorkflowEnd:
		return []string{"completed on " + e.Tree}
	}
	return nil
}

func describeTask(task engine.Task, s engine.State) string {
	a := task.Attempt
	text := fmt.Sprintf("%s %s#%d", task.ID.Kind, a.Step, a.ID)
	if task.ID.Branch != "" {
		text += " in " + task.ID.Branch
	}
	if a.Round > 0 {
		text += fmt.Sprintf(" round %d", a.Round)
	}
	if len(a.Votes) > 1 {
		text += " on " + task.Voter.Check
	}
	if task.Step.ProtectTests {
		text += " guarding " + a.Guard
	}
	if task.Model != "" {
		text += " by " + task.Model
	}
	if a.Base != "t0" {
		text += " since " + a.Base
	}
	if task.ID.Kind != engine.Do {
		return text
	}
	if a.Conversation != a.ID {
		text += fmt.Sprintf(" in context %d", a.Conversation)
	}
	if f := a.Feedback; f.Outcome != "" {
		text += fmt.Sprintf(" told %s %s(%s)", f.Step, f.Outcome, strings.Join(strings.Fields(f.Reason), " "))
	}
	for _, note := range s.Notes {
		text += " noting " + note.Text
	}
	return text
}
