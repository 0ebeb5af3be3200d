package engine

import (
	"slices"
	"strings"
)

// BranchStatus is how far a branch has come.
type BranchStatus string

// The statuses of a branch.
const (
	// BranchWaiting has not begun, or waits for a person.
	BranchWaiting BranchStatus = "waiting"
	// BranchDispatched has begun, and nothing is being done for it at this moment.
	BranchDispatched BranchStatus = "dispatched"
	BranchRunning    BranchStatus = "running"
	// BranchVerified has passed and is merged. So has BranchUnverified, with nothing to check it.
	BranchVerified   BranchStatus = "verified"
	BranchUnverified BranchStatus = "unverified"
	// BranchFailed has reached a limit, or has lost a race.
	BranchFailed BranchStatus = "failed"
)

// Merged reports whether the branch's work has been taken in.
func (b BranchStatus) Merged() bool { return b == BranchVerified || b == BranchUnverified }

// Progress is the status of each branch of a step's latest attempt.
type Progress struct {
	// Attempt is the id of the one that fanned out.
	Attempt int
	// Items and Statuses have an entry for each branch, by its index.
	Items    []Item
	Statuses []BranchStatus
}

// ID returns that of the branch with an index.
func (p *Progress) ID(index int) string { return branchID(p.Attempt, index) }

// Progress returns that of the step at a path in this thread, or nil if it has had no branches.
// A branch is running only if s is, so s should have the run's Status.
func (s State) Progress(step string) *Progress {
	if s.Attempt.Step == step && s.fanned() {
		return s.workers(false)
	}
	return s.Steps[step].Workers
}

func (s State) workers(over bool) *Progress {
	fan := s.Attempt.Fan
	p := &Progress{Attempt: s.Attempt.ID, Items: fan.Items, Statuses: make([]BranchStatus, len(fan.Items))}
	race := s.Step().Race > 0
	lost := func(i int) bool { return race && (fan.Last == nil || fan.Last.Branch.Index != i) }
	for i := range p.Statuses {
		switch p.Statuses[i] = BranchVerified; {
		case i >= fan.Started:
			p.Statuses[i] = BranchWaiting
		case lost(i):
			p.Statuses[i] = BranchFailed
		}
	}
	for _, i := range fan.Unverified {
		p.Statuses[i] = BranchUnverified
	}
	for _, t := range fan.Live {
		p.Statuses[t.Branch.Index] = s.statusOf(t, over)
	}
	return p
}

func (s State) statusOf(t Thread, over bool) BranchStatus {
	atWork := func(task Task) bool { return task.ID.Kind != Record && task.ID.Kind != Checkout }
	switch {
	case over, t.failed(), t.paused() && (t.Hold.Reason == PauseMaxFailures || t.Hold.Reason == PauseStalled):
		return BranchFailed
	case t.paused():
		return BranchWaiting
	case s.Status == Running && slices.ContainsFunc(s.enter(t).pending(), atWork):
		return BranchRunning
	}
	return BranchDispatched
}

// within reports whether a path is that of a step, or of one inside it.
func within(path, step string) bool { return strings.HasPrefix(path+"/", step+"/") }
