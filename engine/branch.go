package engine

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/workflow"
)

// Branch is what makes a Thread a branch. It is zero for the run's own.
type Branch struct {
	// ID is unique in the run. Index is the branch's place in its Fan, and Name that of its Item there, as one short line.
	ID    string
	Index int
	Name  string
	// Step is the path of the step that the branch does. Body is set if that is
	// the step that fanned out, as in a for_each or a race.
	Step string
	Body bool
	// Item is that of the nearest for_each.
	Item Item
	// Folder names where it works, and is empty for the project itself. A later branch of the fan may use it again.
	Folder string
	// Apart is set if that is not the folder of the thread above.
	Apart bool
	// Unready says that the folder does not yet hold the thread's Tree.
	Unready bool
	// Onto is the tree of the thread above that its work builds on.
	Onto string
	// Newer is a later tree of the thread above, which its next Checkout is to put its work on top of.
	Newer string
	// Conflicts counts the times that its work has clashed with others'.
	Conflicts int
	// Rebased is set while work that has passed is checked again on top of others'.
	Rebased bool
	// Yields says that reaching its limit fails the step above, in place of pausing the run.
	Yields bool
	// Repeated is its Fan's.
	Repeated bool
}

// Threads yields the state of the run, and then as each live branch sees it, parents first.
func (s State) Threads() iter.Seq[State] {
	return func(yield func(State) bool) { s.visit(yield) }
}

func (s State) visit(yield func(State) bool) bool {
	return yield(s) && !slices.ContainsFunc(s.live(), func(t Thread) bool { return !s.enter(t).visit(yield) })
}

// In returns the state as a live branch sees it, or s and false if there is no such
// branch. The empty id is the run's own thread.
func (s State) In(branch string) (State, bool) {
	for thread := range s.Threads() {
		if thread.Branch.ID == branch {
			return thread, true
		}
	}
	return s, false
}

// Focus returns the state as seen by the thread that a person has to do with:
// the branch that the run has paused for, or the one at work in the project's
// own folder. Its Status is the run's.
func (s State) Focus() State {
	for _, t := range s.live() {
		if (s.paused() && t.paused()) || !t.Branch.Apart {
			focus := s.enter(t).Focus()
			focus.Status = s.Status
			return focus
		}
	}
	return s
}

func (s State) live() []Thread {
	if !s.fanned() {
		return nil
	}
	return s.Attempt.Fan.Live
}

func (s State) enter(t Thread) State {
	s.Thread = t
	return s
}

// inBranch lets change work on a live branch as on a run, and keeps what it did if it returns true.
func (s *State) inBranch(i int, change func(*State) bool) bool {
	branch := s.enter(s.Attempt.Fan.Live[i])
	if !change(&branch) {
		return false
	}
	newWork := branch.Attempts > s.Attempts
	if *s = branch.enter(s.Thread); newWork {
		s.forgetApprovals()
	}
	if s.changeFan().Live[i] = branch.Thread; !branch.Branch.Apart {
		s.Tree = branch.Tree
	}
	return true
}

func (s *State) inEachBranch(change func(*State)) {
	for i := range s.live() {
		s.inBranch(i, func(branch *State) bool {
			change(branch)
			return true
		})
	}
}

func (t Thread) paused() bool { return t.Status == Paused }

// ended reports whether a thread has nothing left to do.
func (t Thread) ended() bool {
	return t.Attempt.Stage == StageOver && t.Attempt.Then.To == workflow.Done && len(t.Callers) == 0 && t.Hold.Reason == ""
}

func (t Thread) failed() bool { return t.ended() && t.Attempt.Then.Feedback.Outcome == Failed }
func (t Thread) passed() bool { return t.ended() && !t.failed() }

// atOwnStep reports whether a branch is at the step that it began with, and not inside that.
func (s State) atOwnStep() bool { return s.Attempt.Step == s.Branch.Step }

func (s State) inBody() bool { return s.atOwnStep() && s.Branch.Body }

// delegates reports whether the present step's checks are for its branches to make.
func (s State) delegates() bool {
	step := s.Step()
	return (step.ForEach != nil || step.Race > 0) && !s.inBody()
}

func branchID(attempt, index int) string { return fmt.Sprintf("%d.%d", attempt, index+1) }

func (s *State) startBranch() {
	fan := s.changeFan()
	folder := s.Branch.Folder
	if s.Step().Concurrent() {
		for slot := 1; folder == s.Branch.Folder || slices.ContainsFunc(fan.Live, func(t Thread) bool { return t.Branch.Folder == folder }); slot++ {
			folder = fmt.Sprintf("%d-%d", s.Attempt.ID, slot)
		}
	}
	fan.Live = append(fan.Live, s.fork(fan.Started, folder))
	fan.Started++
}

// fork returns a branch that is about to start from the present tree.
func (s State) fork(index int, folder string) Thread {
	a, step, item := s.Attempt, s.Step(), s.Attempt.Fan.Items[index]
	branch := Branch{
		ID: branchID(a.ID, index), Index: index, Name: item.label(), Step: a.Step, Body: len(step.Parallel) == 0, Item: s.Branch.Item,
		Folder: folder, Apart: folder != s.Branch.Folder, Unready: folder != s.Branch.Folder, Onto: s.Tree, Yields: s.yields(), Repeated: a.Fan.Repeated,
	}
	if step.ForEach != nil {
		branch.Item = item
	} else if !branch.Body {
		branch.Step += "/" + item.Name
	}
	s.Thread = Thread{Status: Running, Branch: branch, Tree: s.Tree, Steps: s.Steps, Attempt: before(a.ID, Transition{To: branch.Step, Feedback: a.Feedback})}
	s.updateStep(func(own *StepState) {
		*own = StepState{RequireMet: own.RequireMet, Requests: a.Requests}
		// Work that an earlier attempt left here unpassed is judged with the first branch.
		if index == a.Fan.Kept && !branch.Unready {
			own.Base = a.Base
		}
	})
	return s.Thread
}

func (s *State) checkedOut(e Event) {
	if s.Branch.Newer = ""; e.Onto != "" {
		s.Tree, s.Branch.Onto = e.Tree, e.Onto
		s.rebase(e.Onto)
		if s.Attempt.Stage == StageOver {
			s.updateStep(func(step *StepState) { step.Base = e.Onto })
		}
	}
	if s.Branch.Unready = e.Outcome != Passed; s.Branch.Unready {
		s.Hold = Hold{Reason: PauseBlocked, Detail: e.Reason}
	}
}

// UsesFolder reports whether a branch's Folder is still needed, by that branch or by one to come.
func (s State) UsesFolder(folder string) bool {
	for thread := range s.Threads() {
		if !s.Status.Finished() && thread.fanned() && strings.HasPrefix(folder, fmt.Sprint(thread.Attempt.ID, "-")) {
			return true
		}
	}
	return false
}
