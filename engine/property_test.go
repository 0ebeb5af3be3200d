package engine_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/workflow"
)

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func randomDefinition(r *rand.Rand) *workflow.Workflow {
	top := randomWorkflow(r, "child")
	top.Children = map[string]*workflow.Workflow{"child": randomWorkflow(r, "grandchild"), "grandchild": randomWorkflow(r, "")}
	return top
}

func randomWorkflow(r *rand.Rand, child string) *workflow.Workflow {
	w := &workflow.Workflow{StallAfter: r.IntN(3), Budget: workflow.Budget{Attempts: 1 + r.IntN(40), Tokens: r.IntN(2) * 3}}
	ids := []string{"a", "b", "c", "d"}[:1+r.IntN(4)]
	for _, id := range ids {
		commands := []workflow.Command{{Run: "x"}}
		w.Steps = append(w.Steps, workflow.Step{
			ID: id, Do: "x", Check: pick(r, "", "x"), Require: pick(r, nil, nil, commands), Verify: pick(r, nil, commands),
			OnPass: randomRoutes(r, ids, pick(r, workflow.Done, pick(r, ids...), pick(r, ids...))), OnFail: randomRoutes(r, ids, pick(r, ids...)),
			Outputs:      workflow.Outputs{"files": {Type: "list"}},
			MaxFailCount: 1 + r.IntN(3), Reset: r.IntN(2) == 0,
			Workflow: pick(r, "", "", child), Voters: pick(r, nil, nil, make([]workflow.Voter, 3)),
		})
		fanOut(r, &w.Steps[len(w.Steps)-1], child, true)
		w.ManualPhase = append(w.ManualPhase, pick(r, nil, nil, []string{id + ".do"}, []string{id + ".check"})...)
		w.ManualStep = append(w.ManualStep, pick(r, nil, nil, []string{id})...)
	}
	return w
}

// randomRoutes may have a condition that cannot be evaluated: a list can be empty, and a step may not have run.
func randomRoutes(r *rand.Rand, ids []string, otherwise string) workflow.Routes {
	if r.IntN(4) > 0 {
		return workflow.Routes{{To: otherwise}}
	}
	when := pick(r, "fail_count > 1", "len(steps.a.files) > 1", `steps.a.files[0] == "x"`)
	return workflow.Routes{{When: when, To: pick(r, ids...)}, {To: otherwise}}
}

func fanOut(r *rand.Rand, step *workflow.Step, child string, mayNest bool) {
	switch r.IntN(7) {
	case 0:
		step.ForEach, step.MaxParallel = pick(r, &workflow.List{Items: []string{"x"}}, &workflow.List{Checklist: "x"}), 1+r.IntN(3)
	case 1:
		step.Race = 2
	case 2:
		if !mayNest {
			return
		}
		step.Workflow, step.MaxParallel = "", 1+r.IntN(2)
		for _, id := range []string{"p", "q"} {
			branch := workflow.Step{
				ID: step.ID + id, Do: "x", Workflow: pick(r, "", "", child), Check: pick(r, "", "x"), Verify: pick(r, nil, []workflow.Command{{Run: "x"}}), MaxFailCount: 1 + r.IntN(2),
			}
			fanOut(r, &branch, child, false)
			step.Parallel = append(step.Parallel, branch)
		}
	}
}

// randomFolders is what a driver finds in the branches' folders: mostly what was left there.
func randomFolders(r *rand.Rand, s engine.State) map[string]string {
	trees := map[string]string{}
	for thread := range s.Threads() {
		trees[thread.Branch.Folder] = pick(r, thread.Tree, thread.Tree, thread.Tree, "", fmt.Sprint("t", r.IntN(5)))
	}
	return trees
}

// randomEvent is mostly what a driver or a person would send, and otherwise noise.
func randomEvent(r *rand.Rand, s engine.State) engine.Event {
	outcome := pick(r, engine.Passed, engine.Passed, engine.Passed, engine.Passed, engine.Failed, engine.Failed,
		pick(r, engine.Untagged, engine.Blocked, engine.ProviderDown, engine.NoVerdict, engine.Unverified, ""))
	tree := pick(r, s.Tree, s.Tree, fmt.Sprint("t", r.IntN(5)))
	tasks, thread := engine.Pending(s), pick(r, slices.Collect(s.Threads())...)
	switch {
	case r.IntN(900) == 0:
		return engine.Event{Type: engine.WorkflowCancelled}
	case r.IntN(40) == 0:
		return engine.Event{
			Type: pick(r, engine.Steer, engine.StepReset, engine.Rewind, engine.ModelCall), Tree: tree, Usage: &engine.Usage{InputTokens: 1},
			Step: pick(r, append(slices.Sorted(maps.Keys(s.Steps)), "z")...),
		}
	case r.IntN(4) == 0:
		return engine.Event{
			Type: pick(r, engine.WorkflowStart, engine.WorkflowResumed, engine.WorkflowInterrupted, engine.ModelCall,
				engine.RequireResult, engine.DoneDetected, engine.DoStopped, engine.VerifyResult, engine.VoteResult,
				engine.StepStart, engine.CheckResult, engine.FailCountIncrement, engine.WorkflowPaused, engine.WorkflowEnd,
				engine.SubworkflowEnd, engine.Committed, engine.BranchStart, engine.BranchEnd, engine.BranchPaused,
				engine.BranchReady, engine.ItemsListed, engine.MergeResult, "?"),
			Step: pick(r, thread.Attempt.Step, "b"), Branch: thread.Branch.ID, Trees: randomFolders(r, s), Attempt: thread.Attempt.ID - r.IntN(2), Round: r.IntN(2), Voter: r.IntN(3) - 1,
			Outcome: outcome, Gate: pick(r, "", "", engine.GateStep), Tree: tree,
		}
	case len(tasks) == 0:
		settings := s.Settings
		settings.Budget.Attempts += r.IntN(3)
		settings.Budget.Tokens *= r.IntN(2)
		return engine.Event{
			Type: engine.WorkflowResumed, Attempt: s.Focus().Attempt.ID, Trees: randomFolders(r, s), Gate: s.Hold.Gate, Tree: tree, Settings: &settings, Adopted: r.IntN(10) == 0,
			Outcome: pick(r, engine.Approved, engine.Approved, engine.Rejected),
		}
	}
	task := pick(r, tasks...)
	if tasks[0].ID.Kind == engine.Record && r.IntN(4) > 0 {
		task = tasks[0]
	}
	if task.ID.Kind == engine.Record {
		return task.Event
	}
	e := task.Result(map[engine.TaskKind]engine.EventType{
		engine.Require: engine.RequireResult, engine.Verify: engine.VerifyResult, engine.Vote: engine.VoteResult, engine.Commit: engine.Committed,
		engine.List: engine.ItemsListed, engine.Checkout: engine.BranchReady, engine.Merge: engine.MergeResult,
		engine.Do: pick(r, engine.DoneDetected, engine.DoneDetected, engine.DoStopped),
	}[task.ID.Kind])
	e.Outcome, e.Tree, e.Items = outcome, tree, []engine.Item{{Name: "1"}, {Name: "2"}, {Name: "2"}}[:r.IntN(4)]
	if task.ID.Kind == engine.Do {
		e.Outputs, e.Changes = workflow.Values{"files": []any{"x", "y"}[:r.IntN(3)]}, &engine.Changes{OnlyNotes: r.IntN(4) == 0}
	}
	branch, _ := s.In(task.ID.Branch)
	if task.ID.Kind == engine.Checkout {
		e.Onto = pick(r, "", branch.Branch.Newer)
	}
	if task.ID.Kind == engine.Merge {
		above := parentOf(s, branch)
		e.Outcome, e.Onto = pick(r, engine.Rebased, engine.Rebased, engine.Conflicted), above.Tree
		if branch.Branch.Folder == above.Branch.Folder || branch.Branch.Onto == above.Tree {
			e.Outcome, e.Tree = engine.Merged, branch.Tree
		}
	}
	return e
}

func parentOf(s, branch engine.State) (above engine.State) {
	for thread := range s.Threads() {
		if fan := thread.Attempt.Fan; fan != nil && slices.ContainsFunc(fan.Live, func(t engine.Thread) bool { return t.Branch.ID == branch.Branch.ID }) {
			above = thread
		}
	}
	return above
}

// witness keeps its own account of the checks that have passed, and on which tree.
type witness map[engine.TaskID]string

func (w witness) see(t *testing.T, before, after engine.State, e engine.Event) {
	t.Helper()
	was, _ := before.In(e.Branch)
	switch {
	case e.Type == engine.VerifyResult && e.Outcome == engine.Passed:
		w[engine.TaskID{Kind: engine.Verify, Attempt: e.Attempt}] = e.Tree
	case e.Type == engine.VoteResult && e.Outcome == engine.Passed:
		w[engine.TaskID{Kind: engine.Vote, Attempt: e.Attempt, Voter: e.Voter}] = was.Tree
	case e.Type == engine.WorkflowEnd, e.Type == engine.CheckResult && e.Outcome != engine.Failed, e.Type == engine.BranchEnd, e.Outcome == engine.Merged:
		w.demand(t, after, was.Thread, was.Tree, e)
	}
}

// demand fails unless the checks that a thread's attempt rests on have passed on tree.
func (w witness) demand(t *testing.T, s engine.State, thread engine.Thread, tree string, e engine.Event) {
	t.Helper()
	a := thread.Attempt
	chain := s.Start.Definition.Follow(a.Step)
	step := chain[len(chain)-1].Step
	var checks []engine.TaskID
	if a.Fan == nil || len(step.Parallel) > 0 {
		if len(step.Verify) > 0 {
			checks = append(checks, engine.TaskID{Kind: engine.Verify, Attempt: a.ID})
		}
		for voter := range step.Jury(workflow.Verifier{}) {
			checks = append(checks, engine.TaskID{Kind: engine.Vote, Attempt: a.ID, Voter: voter})
		}
	}
	for _, check := range checks {
		// After a clean merge, commands that pass again keep up the verifiers' earlier verdicts.
		keptUp := check.Kind == engine.Vote && len(step.Verify) > 0 && a.Round > 0 && thread.Branch.Rebased && w[check] != ""
		if w[check] != tree && !keptUp {
			t.Fatalf("%s on tree %s, but %+v passed on %q", e.Type, tree, check, w[check])
		}
	}
	// A step that only calls a workflow, or fans out, rests on the last checks inside it.
	switch {
	case len(checks) > 0:
	case a.Child != nil:
		thread.Attempt = *a.Child
		w.demand(t, s, thread, tree, e)
	case a.Fan != nil && a.Fan.Last != nil:
		w.demand(t, s, *a.Fan.Last, tree, e)
	}
}

func TestNoSequenceOfEventsStrandsARunOrFakesAPass(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(200) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			definition := randomDefinition(r)
			s, _ := engine.Apply(engine.State{}, engine.Event{
				Type: engine.WorkflowStart, Tree: "t0",
				Start: &engine.Start{Run: "r", Definition: definition, Commit: r.IntN(3) == 0}, Settings: &engine.Settings{Budget: definition.Budget},
			})
			w := witness{}
			for i := 0; i < 300 && !s.Status.Finished(); i++ {
				e, saved := randomEvent(r, s), marshal(t, []any{s.Thread, s.Notes})
				next, ok := engine.Apply(s, e)
				if marshal(t, []any{s.Thread, s.Notes}) != saved || (!ok && !reflect.DeepEqual(next, s)) {
					t.Fatalf("%+v changed the state that it was applied to", e)
				}
				if ok {
					w.see(t, s, next, e)
				}
				s = next
				checkInvariants(t, s)
				seen[string(s.Status)], seen[string(s.Hold.Reason)] = true, true
				if strings.Contains(s.Hold.Detail, "cannot tell where to go") {
					seen["a route that fails"] = true
				}
				if ok && e.Branch != "" {
					seen[string(e.Type)], seen[string(e.Outcome)] = true, true
				}
			}
		})
	}
	for _, want := range []string{
		"completed", "cancelled", "interrupted", "gate", "max_failures", "stalled", "blocked", "budget", "provider_error", "check_error",
		"merged", "rebased", "conflicted", "branch_end", "branch_paused", "subworkflow_end", "items_listed", "a route that fails",
	} {
		if !seen[want] {
			t.Errorf("no seed reached %s", want)
		}
	}
}

func checkInvariants(t *testing.T, s engine.State) {
	t.Helper()
	tasks, ways := engine.Pending(s), 0
	for _, holds := range []bool{s.Status.Finished(), len(tasks) > 0, s.Next() != ""} {
		if holds {
			ways++
		}
	}
	if ways != 1 {
		t.Fatalf("want exactly one of finished, working or waiting for a command: %+v", s)
	}
	if len(tasks) > 0 && tasks[0].ID.Kind == engine.Record {
		if _, ok := engine.Apply(s, tasks[0].Event); !ok {
			t.Fatalf("the engine refuses its own decision %+v", tasks[0].Event)
		}
	}
	if s.Attempts > s.Settings.Budget.Attempts {
		t.Fatalf("attempt %d is over the budget of %d", s.Attempts, s.Settings.Budget.Attempts)
	}
	folders := map[string]bool{}
	for thread := range s.Threads() {
		calls := strings.Count(strings.TrimPrefix(thread.Attempt.Step, thread.Branch.Step), "/")
		if calls != len(thread.Callers) {
			t.Fatalf("at %s with %d callers", thread.Attempt.Step, len(thread.Callers))
		}
		if count := thread.Steps[thread.Attempt.Step].FailCount; count > thread.Step().MaxFailCount {
			t.Fatalf("fail count %d is over the step's limit", count)
		}
		if thread.Attempt.Stage != engine.StageFan {
			if folders[thread.Branch.Folder] {
				t.Fatalf("two threads work in folder %q", thread.Branch.Folder)
			}
			folders[thread.Branch.Folder] = true
		}
	}
}

func marshal(t *testing.T, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
