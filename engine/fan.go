package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/workflow"
)

// The branches of a for_each, a parallel or a race are the DO of their step.
// Each is a Thread that the rest of this package treats as it does a whole run.

// Fan is the branches of one attempt.
type Fan struct {
	// Items has one entry for each branch, and Started is how many of them have begun.
	Items   []Item
	Started int
	// Kept is how many of them an earlier attempt merged. Those come first.
	Kept int
	// Live are the branches that have begun and are not merged. One that has
	// paused or failed keeps its place, so a fault that they all share stops the run early.
	Live []Thread
	// Queue has the ids of those that have passed. Only the first is being merged.
	Queue []string
	// Unverified has the indexes of the merged branches that nothing checked.
	Unverified []int
	// Last is the branch that was merged last.
	Last *Thread
	// Uncommitted is set from an item's merge until its commit.
	Uncommitted bool
	// Repeated says that this step, or one around it, has fanned out before.
	Repeated bool
}

// Item is what one branch is for.
type Item struct {
	// Name is a for_each's item, the id of a parallel branch, or a try's number.
	Name string `json:"name"`
	// Detail is what else a checklist or a prd.json says of it, and Twins how many before it there have its name.
	Detail string `json:"detail,omitempty"`
	Twins  int    `json:"twins,omitempty"`
}

func (i Item) label() string { return clip.Line(i.Name, 100) }

// enterFan leaves a for_each to wait for its List task.
func (s *State) enterFan() {
	a, step := &s.Attempt, s.Step()
	a.Stage = StageFan
	var items []Item
	for _, branch := range step.Parallel {
		items = append(items, Item{Name: branch.ID})
	}
	for try := range step.Race {
		items = append(items, Item{Name: fmt.Sprint("try ", try+1)})
	}
	// A checklist that has been ticked off no longer lists the work that a person has rejected.
	if before := s.Steps[a.Step].Workers; before != nil && step.ForEach.File() != "" && a.Feedback.Outcome == Rejected && a.Feedback.Step == a.Step {
		items = before.Items
	}
	if len(items) > 0 {
		s.spread(items)
	}
}

func (s *State) listed(e Event) {
	if s.Tree = cmp.Or(e.Tree, s.Tree); e.Outcome == Passed {
		s.spread(e.Items)
	} else {
		s.Hold = Hold{Reason: PauseBlocked, Detail: e.Reason}
	}
}

func (s *State) spread(items []Item) {
	step := s.Steps[s.Attempt.Step]
	fan := &Fan{Repeated: step.Workers != nil || s.Branch.Repeated}
	if step.Partial {
		items = fan.keepMerged(step.Workers, items, s.Step().ForEach.File() != "")
	}
	fan.Items = slices.Concat(fan.Items, items)
	if s.Step().ForEach != nil && !fan.Repeated {
		s.Listed += len(items)
	}
	s.Attempt.Fan, s.Attempt.Guard = fan, s.Tree
	s.settle()
}

// keepMerged takes over the branches that an attempt which failed had merged, and returns
// the items that are left to do. One that was ticked off, and is open again, is among those.
func (f *Fan) keepMerged(before *Progress, items []Item, ticked bool) []Item {
	listed, kept := map[string]int{}, map[string]int{}
	key := func(item Item) string { return fmt.Sprint(item.Twins, " ", item.Name) }
	for _, item := range items {
		listed[key(item)]++
	}
	for i, item := range before.Items {
		if open := listed[key(item)] > kept[key(item)]; !before.Statuses[i].Merged() || open == ticked {
			continue
		}
		if before.Statuses[i] == BranchUnverified {
			f.Unverified = append(f.Unverified, len(f.Items))
		}
		f.Items = append(f.Items, item)
		kept[key(item)]++
	}
	f.Started, f.Kept = len(f.Items), len(f.Items)
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool {
		kept[key(item)]--
		return kept[key(item)] >= 0
	})
}

// fanned reports whether the present attempt's work is with its branches.
func (s State) fanned() bool { return s.Attempt.Stage == StageFan && s.Attempt.Fan != nil }

// changeFan returns a copy of the fan to change, since earlier states share it.
func (s *State) changeFan() *Fan {
	fan := *s.Attempt.Fan
	fan.Live, fan.Queue = slices.Clone(fan.Live), slices.Clone(fan.Queue)
	s.Attempt.Fan = &fan
	return &fan
}

func (s State) mayStartBranch() bool {
	fan, step := s.Attempt.Fan, s.Step()
	return fan.Started < len(fan.Items) && len(fan.Live) < max(step.MaxParallel, step.Race, 1) && (step.Concurrent() || !fan.Uncommitted)
}

// fanDecision is decision for a thread whose branches are under way.
func (s State) fanDecision() (Event, bool) {
	fan := s.Attempt.Fan
	event := Event{Step: s.Attempt.Step, Attempt: s.Attempt.ID}
	if next, due := s.dueToMerge(); due && !next.Branch.Apart && s.Step().ForEach.File() == "" {
		event.Type, event.Branch, event.Item = BranchEnd, next.Branch.ID, next.Branch.Name
		return event, true
	}
	if s.mayStartBranch() {
		event.Type, event.Branch, event.Item = BranchStart, branchID(s.Attempt.ID, fan.Started), fan.Items[fan.Started].label()
		return event, true
	}
	held := slices.IndexFunc(fan.Live, Thread.paused)
	if held < 0 || !s.quiet() {
		return Event{}, false
	}
	event = s.enter(fan.Live[held]).Focus().pause(fan.Live[held].Hold)
	event.Type, event.Branch = s.pauseType(), s.Branch.ID
	return event, true
}

// quiet reports whether every branch that can get any further has.
func (s State) quiet() bool {
	fan := s.Attempt.Fan
	return !fan.Uncommitted && !s.mayStartBranch() && !slices.ContainsFunc(fan.Live, func(t Thread) bool { return !t.paused() && !t.failed() })
}

// settle follows each change in a branch. It keeps the queue, and ends the fan when no branch can go on.
func (s *State) settle() {
	fan := s.changeFan()
	queued := map[string]bool{}
	for _, t := range fan.Live {
		queued[t.Branch.ID] = t.passed() || (t.keepsTurn() && !t.paused() && !t.failed())
	}
	fan.Queue = slices.DeleteFunc(fan.Queue, func(id string) bool { return !queued[id] })
	for _, t := range fan.Live {
		if t.passed() && !slices.Contains(fan.Queue, t.Branch.ID) {
			fan.Queue = append(fan.Queue, t.Branch.ID)
		}
	}
	switch {
	case len(fan.Live) == 0 && fan.Started == len(fan.Items):
		s.closeFan()
		s.submit()
	case s.quiet() && !slices.ContainsFunc(fan.Live, Thread.paused):
		s.failFan()
	}
}

// closeFan keeps with the step what status shows of its branches.
func (s *State) closeFan() {
	workers, fan := s.workers(true), s.changeFan()
	s.updateStep(func(step *StepState) { step.Workers, step.Partial = workers, len(fan.Live) > 0 })
	fan.Live, fan.Uncommitted = nil, false
	s.Attempt.Stale = false
	if s.Step().Race == 0 {
		s.Attempt.Summary = ""
	}
}

// failFan makes the branches that reached their limit one failure of the step.
func (s *State) failFan() {
	var reasons []string
	for _, t := range s.Attempt.Fan.Live {
		failure := t.Attempt.Then.Feedback
		reasons = append(reasons, fmt.Sprintf("%s reached its limit of failures (%d).\n\n%s", t.Branch.Name, failure.Count, failure.Reason))
	}
	s.closeFan()
	const mostShown = 3
	s.judge(Failed, strings.Join(reasons[:min(len(reasons), mostShown)], "\n\n"))
}

// branchesWereVerified reports whether the present step had branches, of which none passed unverified.
func (s State) branchesWereVerified() bool {
	fan := s.Attempt.Fan
	return fan != nil && fan.Last != nil && len(fan.Unverified) == 0
}

// reenterFan goes back to the last branch, whose checks have gone stale. It is
// merged already, so it goes on in this thread's folder.
func (s *State) reenterFan() {
	fan := s.changeFan()
	last := *fan.Last
	last.Tree, last.Attempt.Guard, last.Attempt.Stale = s.Tree, s.Tree, true
	last.Branch.Folder, last.Branch.Apart, last.Branch.Unready, last.Branch.Rebased = s.Branch.Folder, false, false, s.Branch.Rebased
	fan.Live, fan.Last = []Thread{last}, nil
	fan.Unverified = slices.DeleteFunc(slices.Clone(fan.Unverified), func(i int) bool { return i == last.Branch.Index })
	s.Attempt.Stage, s.Attempt.Verdict, s.Attempt.Then = StageFan, Verdict{}, Transition{}
	s.inBranch(0, func(branch *State) bool {
		branch.recheckIfStale("")
		return true
	})
	s.settle()
}

// yields reports whether a branch that reaches its limit fails the step, in place of pausing the run.
func (s State) yields() bool {
	step := s.Step()
	return len(s.Callers) > 0 || s.Branch.Yields || slices.ContainsFunc(step.OnFail, func(r workflow.Route) bool { return r.To != step.ID })
}
