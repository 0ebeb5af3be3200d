package cases

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/phase"
	"github.com/ralphflow/ralphflow/workflow"
)

// mostAttempts ends a case that goes round in circles under a vast budget.
const mostAttempts = 50_000

// trial is a case being run.
type trial struct {
	testCase
	state engine.State
	path  []string
	// given has the latest outputs of each step, and open the items that are not ticked off.
	given map[place]workflow.Values
	open  map[place][]string
}

func (c testCase) run(definition *workflow.Workflow) Result {
	t := &trial{testCase: c, given: map[place]workflow.Values{}, open: map[place][]string{}}
	withVars := *definition
	withVars.Vars = c.vars
	err := t.apply(engine.Event{
		Type: engine.WorkflowStart, Tree: "start",
		Start: &engine.Start{Task: c.task, Definition: &withVars}, Settings: &engine.Settings{Budget: definition.Budget},
	})
	for more := true; more && err == nil; {
		more, err = t.advance()
	}
	r := Result{Name: c.name, Line: c.line, Expected: c.expected, Actual: Course{Path: t.path, End: string(t.state.Status)}, Problems: []string{}}
	if t.state.Status == engine.Paused {
		r.Actual.End, r.Actual.At = string(t.state.Hold.Reason), placeIn(t.state.Focus()).String()
	}
	if err != nil {
		r.Problems = append(r.Problems, fmt.Sprintf("The case cannot go on: %v.", err))
	} else {
		r.Problems = append(append(r.Problems, t.compare(r.Actual)...), unused(c.verdicts, c.outputs, c.items, c.gates)...)
	}
	r.Passed = len(r.Problems) == 0
	return r
}

func (t *trial) compare(actual Course) (problems []string) {
	want := t.expected
	if want.Path != nil && !slices.Equal(want.Path, actual.Path) {
		problems = append(problems, fmt.Sprintf("The path differs at attempt %d.", want.Shared(actual)+1))
	}
	if want.End != actual.End || (want.At != "" && want.At != actual.At) {
		problem := fmt.Sprintf("The end is %s, not %s.", actual.Ending(), want.Ending())
		if hold := t.state.Hold; hold.Reason == engine.PauseBlocked || hold.Reason == engine.PauseBudget {
			problem += " " + hold.Detail
		}
		problems = append(problems, problem)
	}
	return problems
}

// Shared returns how many attempts two paths begin with in common.
func (c Course) Shared(other Course) (n int) {
	for n < min(len(c.Path), len(other.Path)) && c.Path[n] == other.Path[n] {
		n++
	}
	return n
}

// Ending is End and At in a few words.
func (c Course) Ending() string {
	if c.At == "" {
		return c.End
	}
	return c.End + " at " + c.At
}

func (t *trial) apply(e engine.Event) error {
	e.Seq = t.state.Seq + 1
	next, ok := engine.Apply(t.state, e)
	if !ok {
		return fmt.Errorf("the engine refused %s at step %s", e.Type, e.Step)
	}
	t.state = next
	return nil
}

// advance applies the next event. Branches take turns by whole attempts, oldest first.
func (t *trial) advance() (more bool, err error) {
	tasks := engine.Pending(t.state)
	switch {
	case t.state.Status == engine.Paused:
		return t.resume()
	case len(tasks) == 0:
		return false, nil
	case t.state.Attempts > mostAttempts:
		return false, fmt.Errorf("it has made over %d attempts", mostAttempts)
	case tasks[0].ID.Kind == engine.Record:
		return true, t.record(tasks[0].Event)
	}
	e, err := t.perform(slices.MinFunc(tasks, func(a, b engine.Task) int { return cmp.Compare(a.ID.Attempt, b.ID.Attempt) }))
	if err != nil {
		return false, err
	}
	return true, t.apply(e)
}

func (t *trial) record(e engine.Event) error {
	if err := t.apply(e); err != nil {
		return err
	}
	thread, _ := t.state.In(e.Branch)
	switch {
	case e.Type == engine.StepStart:
		t.path = append(t.path, place{e.Step, placeIn(thread).item}.String())
	case e.Type == engine.CheckResult && e.Outcome.Passes() && !leftToBranches(thread):
		t.verdicts.take(placeIn(thread), pass)
	}
	return nil
}

func placeIn(thread engine.State) place {
	at := place{thread.Attempt.Step, thread.Branch.Item.Name}
	if b := thread.Branch; b.Body {
		if chain := thread.Start.Definition.Follow(b.Step); chain[len(chain)-1].Step.Race > 0 {
			at.item = b.Name
		}
	}
	return at
}

// leftToBranches reports whether a thread is at a for_each or a race as a whole, which has no verdict of its own.
func leftToBranches(thread engine.State) bool {
	step := thread.Step()
	return (step.ForEach != nil || step.Race > 0) && (!thread.Branch.Body || thread.Branch.Step != thread.Attempt.Step)
}

// resume ends the case at a pause that it has no answer for.
func (t *trial) resume() (more bool, err error) {
	focus := t.state.Focus()
	e := engine.Event{Type: engine.WorkflowResumed, Attempt: focus.Attempt.ID, Gate: t.state.Hold.Gate, Trees: map[string]string{}}
	for thread := range t.state.Threads() {
		e.Trees[thread.Branch.Folder] = thread.Tree
	}
	fitting := []string{goOn}
	if e.Gate != "" {
		fitting = []string{approve, reject}
	}
	a, answered := t.gates.take(placeIn(focus), fitting...)
	if !answered {
		return false, nil
	}
	e.Outcome = map[string]engine.Outcome{approve: engine.Approved, reject: engine.Rejected}[a.word]
	return true, t.apply(e)
}

func (t *trial) perform(task engine.Task) (engine.Event, error) {
	thread, _ := t.state.In(task.ID.Branch)
	at := placeIn(thread)
	switch task.ID.Kind {
	case engine.Require:
		return t.judge(task.Result(engine.RequireResult), at, requireFails), nil
	case engine.Do:
		return t.do(task, at)
	case engine.Verify:
		return t.judge(task.Result(engine.VerifyResult), at, verifyFails), nil
	case engine.Vote:
		if slices.ContainsFunc(thread.Attempt.Votes, func(v engine.Verdict) bool { return v.Outcome != "" && v.Outcome != engine.Passed }) {
			return t.judge(task.Result(engine.VoteResult), at), nil // One verdict stands for the whole jury.
		}
		return t.judge(task.Result(engine.VoteResult), at, checkFails, noVerdict, providerError), nil
	case engine.List:
		return t.list(task, thread)
	case engine.Checkout:
		return t.judge(task.Result(engine.BranchReady), at), nil
	case engine.Merge:
		above, _ := t.state.In(task.In)
		if i := slices.Index(t.open[placeIn(above)], thread.Branch.Item.Name); i >= 0 {
			t.open[placeIn(above)] = slices.Delete(t.open[placeIn(above)], i, i+1)
		}
		e := task.Result(engine.MergeResult)
		e.Outcome, e.Tree = engine.Merged, t.newTree()
		return e, nil
	}
	return engine.Event{}, fmt.Errorf("nothing answers a %s task", task.ID.Kind)
}

func (t *trial) newTree() string { return fmt.Sprint("tree ", t.state.Seq) }

// judge passes a task, unless the next verdict is one of the ways in which it can go wrong.
func (t *trial) judge(e engine.Event, at place, faults ...string) engine.Event {
	e.Outcome = engine.Passed
	if a, taken := t.verdicts.take(at, faults...); taken {
		outcomes := map[string]engine.Outcome{blocked: engine.Blocked, noVerdict: engine.NoVerdict, providerError: engine.ProviderDown}
		e.Outcome, e.Reason = cmp.Or(outcomes[a.word], engine.Failed), a.reason
	}
	return e
}

func (t *trial) do(task engine.Task, at place) (engine.Event, error) {
	e, faults := task.Result(engine.DoStopped), []string{doFails}
	if !t.verdicts.next(at).sameFiles {
		e.Tree = t.newTree()
	}
	if task.Step.Do != "" {
		faults = append(faults, blocked, providerError)
	}
	if e = t.judge(e, at, faults...); e.Outcome != engine.Passed {
		return e, nil
	}
	if a, taken := t.outputs.take(at, someOutputs); taken {
		t.given[t.outputs.queue(at)] = a.outputs
	}
	e.Type, e.Outcome, e.Outputs = engine.DoneDetected, "", t.given[t.outputs.queue(at)]
	if len(task.Step.Outputs) > 0 && e.Outputs == nil {
		return e, fmt.Errorf("step %s has outputs. Give them under `outputs:`", at)
	}
	return e, nil
}

func (t *trial) list(task engine.Task, thread engine.State) (engine.Event, error) {
	file, at := task.Step.ForEach.File(), placeIn(thread)
	if file == "" {
		return new(phase.Performer).PreviewItems(thread, task), nil
	}
	if a, taken := t.items.take(at, someItems); taken {
		t.open[at] = a.items
	}
	e := t.judge(task.Result(engine.ItemsListed), at)
	if t.open[at] == nil {
		return e, fmt.Errorf("step %s takes its items from %s. Give them under `items:`", at, file)
	}
	for _, name := range t.open[at] {
		e.Items = append(e.Items, engine.Item{Name: name})
	}
	return e, nil
}
