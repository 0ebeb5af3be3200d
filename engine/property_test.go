package engine_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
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
	w := &workflow.Workflow{StallAfter: r.IntN(3), Budget: workflow.Budget{Attempts: 1 + r.IntN(20), Tokens: r.IntN(2) * 3}}
	ids := []string{"a", "b", "c", "d"}[:1+r.IntN(4)]
	for _, id := range ids {
		commands := []workflow.Command{{Run: "x"}}
		w.Steps = append(w.Steps, workflow.Step{
			ID: id, Do: "x", Check: pick(r, "", "x"), Require: pick(r, nil, nil, commands), Verify: pick(r, nil, commands),
			OnPass: pick(r, workflow.Done, pick(r, ids...), pick(r, ids...)), OnFail: pick(r, ids...),
			MaxFailCount: 1 + r.IntN(3), Reset: r.IntN(2) == 0,
			Workflow: pick(r, "", "", child), Voters: pick(r, nil, nil, make([]workflow.Voter, 3)),
		})
		w.ManualPhase = append(w.ManualPhase, pick(r, nil, nil, []string{id + ".do"}, []string{id + ".check"})...)
		w.ManualStep = append(w.ManualStep, pick(r, nil, nil, []string{id})...)
	}
	return w
}

// randomEvent is mostly what a driver or a person would send, and otherwise noise.
func randomEvent(r *rand.Rand, s engine.State) engine.Event {
	outcome := pick(r, engine.Passed, engine.Passed, engine.Passed, engine.Passed, engine.Failed, engine.Failed,
		pick(r, engine.Untagged, engine.Blocked, engine.ProviderDown, engine.NoVerdict, engine.Unverified, ""))
	tree := pick(r, s.Tree, s.Tree, fmt.Sprint("t", r.IntN(5)))
	tasks := engine.Pending(s)
	switch {
	case r.IntN(300) == 0:
		return engine.Event{Type: engine.WorkflowCancelled}
	case r.IntN(20) == 0:
		return engine.Event{
			Type: pick(r, engine.Steer, engine.StepReset, engine.Rewind, engine.ModelCall), Tree: tree, Usage: &engine.Usage{InputTokens: 1},
			Step: pick(r, append(slices.Sorted(maps.Keys(s.Steps)), "z")...),
		}
	case r.IntN(4) == 0:
		return engine.Event{
			Type: pick(r, engine.WorkflowStart, engine.WorkflowResumed, engine.WorkflowInterrupted, engine.ModelCall,
				engine.RequireResult, engine.DoneDetected, engine.DoStopped, engine.VerifyResult, engine.VoteResult,
				engine.StepStart, engine.CheckResult, engine.FailCountIncrement, engine.WorkflowPaused, engine.WorkflowEnd,
				engine.SubworkflowEnd, engine.Committed, "?"),
			Step: pick(r, s.Attempt.Step, "b"), Attempt: s.Attempt.ID - r.IntN(2), Round: r.IntN(2), Voter: r.IntN(3) - 1,
			Outcome: outcome, Gate: pick(r, "", "", engine.GateStep), Tree: tree,
		}
	case len(tasks) == 0:
		settings := s.Settings
		settings.Budget.Attempts += r.IntN(3)
		settings.Budget.Tokens *= r.IntN(2)
		return engine.Event{
			Type: engine.WorkflowResumed, Attempt: s.Attempt.ID, Gate: s.Hold.Gate, Tree: tree, Settings: &settings, Adopted: r.IntN(10) == 0,
			Outcome: pick(r, engine.Approved, engine.Approved, engine.Rejected),
		}
	}
	task := pick(r, tasks...)
	if task.ID.Kind == engine.Record {
		return task.Event
	}
	e := task.Result(map[engine.TaskKind]engine.EventType{
		engine.Require: engine.RequireResult, engine.Verify: engine.VerifyResult, engine.Vote: engine.VoteResult, engine.Commit: engine.Committed,
		engine.Do: pick(r, engine.DoneDetected, engine.DoneDetected, engine.DoStopped),
	}[task.ID.Kind])
	e.Outcome, e.Tree = outcome, tree
	return e
}

// witness keeps its own account of the checks that have passed, and on which tree.
type witness map[engine.TaskID]string

func (w witness) see(t *testing.T, before, after engine.State, e engine.Event) {
	t.Helper()
	switch {
	case e.Type == engine.VerifyResult && e.Outcome == engine.Passed:
		w[engine.TaskID{Kind: engine.Verify, Attempt: e.Attempt}] = after.Tree
	case e.Type == engine.VoteResult && e.Outcome == engine.Passed:
		w[engine.TaskID{Kind: engine.Vote, Attempt: e.Attempt, Voter: e.Voter}] = after.Tree
	case e.Type == engine.WorkflowEnd, e.Type == engine.CheckResult && e.Outcome != engine.Failed:
		// A step that only calls a workflow rests on that one's last checks.
		for a := &before.Attempt; a != nil; a = a.Child {
			chain := before.Start.Definition.Follow(a.Step)
			step := chain[len(chain)-1].Step
			var checks []engine.TaskID
			if len(step.Verify) > 0 {
				checks = append(checks, engine.TaskID{Kind: engine.Verify, Attempt: a.ID})
			}
			for voter := range step.Jury(workflow.Verifier{}) {
				checks = append(checks, engine.TaskID{Kind: engine.Vote, Attempt: a.ID, Voter: voter})
			}
			for _, check := range checks {
				if w[check] != after.Tree {
					t.Fatalf("%s on tree %s, but %+v passed on %q", e.Type, after.Tree, check, w[check])
				}
			}
			if len(checks) > 0 {
				return
			}
		}
	}
}

func TestNoSequenceOfEventsStrandsARunOrFakesAPass(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(300) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r := rand.New(rand.NewPCG(seed, 0))
			definition := randomDefinition(r)
			s, _ := engine.Apply(engine.State{}, engine.Event{
				Type: engine.WorkflowStart, Tree: "t0",
				Start: &engine.Start{Run: "r", Definition: definition, Commit: r.IntN(3) == 0}, Settings: &engine.Settings{Budget: definition.Budget},
			})
			w := witness{}
			for i := 0; i < 150 && !s.Status.Finished(); i++ {
				e, saved := randomEvent(r, s), marshal(t, s)
				next, ok := engine.Apply(s, e)
				if marshal(t, s) != saved || (!ok && !reflect.DeepEqual(next, s)) {
					t.Fatalf("%+v changed the state that it was applied to", e)
				}
				if ok {
					w.see(t, s, next, e)
				}
				s = next
				checkInvariants(t, s)
				seen[string(s.Status)], seen[string(s.Hold.Reason)] = true, true
			}
		})
	}
	for _, want := range []string{
		"completed", "cancelled", "interrupted", "gate", "max_failures", "stalled", "blocked", "budget", "provider_error", "check_error",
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
	if depth := len(s.Start.Definition.Follow(s.Attempt.Step)); depth != len(s.Callers)+1 {
		t.Fatalf("at %s with %d callers", s.Attempt.Step, len(s.Callers))
	}
	if count := s.Steps[s.Attempt.Step].FailCount; count > s.Step().MaxFailCount {
		t.Fatalf("fail count %d is over the step's limit", count)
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
