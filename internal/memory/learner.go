package memory

import (
	"maps"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/workflow"
)

// Learner finds the lessons in a run's events. It has no I/O, so the same log
// always gives the same lessons. The zero value is ready for the first event.
type Learner struct {
	// threads is by branch. A lesson stays with its branch until that is merged, so a race's loser teaches nothing.
	threads map[string]*thread
	uses    []Use
}

type thread struct {
	// open has, by step, the latest failure that no pass has answered for good, and the work since.
	open map[string]*Lesson
	// passed has the lessons of a pass that a person or another check can still take back, and settled the others.
	passed  map[string]Lesson
	settled []Lesson
	// all is the whole of the thread's work.
	all Lesson
	// shown has the notes of the attempt that awaits its verdict.
	shown []string
	// unchecked says that the next failure is no check's finding: the agent gave out, or a sub-workflow's step failed.
	unchecked bool
}

// See takes the next event, with the state after it.
func (l *Learner) See(e engine.Event, state engine.State) {
	if e.Adopted { // Anybody could have written the log up to here.
		*l = Learner{}
	}
	if e.Type == engine.ModelCall || e.Type == engine.Notice { // They may come from a branch that has ended.
		return
	}
	t := l.thread(e.Branch)
	switch e.Type {
	case engine.StepStart:
		own, _ := state.In(e.Branch)
		if slices.Contains([]engine.Outcome{engine.Rejected, engine.Conflicted, engine.Rewound}, own.Attempt.Feedback.Outcome) {
			clear(t.passed)
		}
		t.settle()
		t.shown, t.unchecked = nil, false
	case engine.Rewind:
		settled := l.thread("").settled
		l.threads = nil
		l.thread("").settled = settled
	case engine.DoneDetected, engine.DoStopped:
		t.shown, t.unchecked = e.Lessons, e.Type == engine.DoStopped && len(e.Commands) == 0
		t.did(e.Summary, changedFiles(e))
	case engine.VerifyResult, engine.VoteResult:
		t.unchecked = false
	case engine.SubworkflowEnd:
		t.unchecked = e.Outcome == engine.Failed
	case engine.CheckResult:
		l.judged(t, e, state)
	case engine.BranchEnd, engine.MergeResult:
		if e.Type == engine.BranchEnd || e.Outcome == engine.Merged {
			l.merged(t, e.Branch, state)
		}
	}
}

// Take returns what has been learned since it was last called. Once the run is ending, its last pass stands.
func (l *Learner) Take(ending bool) (lessons []Lesson, uses []Use) {
	top := l.thread("")
	if ending {
		top.settle()
	}
	lessons, uses, top.settled, l.uses = top.settled, l.uses, nil, nil
	return lessons, uses
}

func (l *Learner) thread(branch string) *thread {
	if l.threads == nil {
		l.threads = map[string]*thread{}
	}
	if l.threads[branch] == nil {
		l.threads[branch] = &thread{open: map[string]*Lesson{}, passed: map[string]Lesson{}}
	}
	return l.threads[branch]
}

func (l *Learner) judged(t *thread, e engine.Event, state engine.State) {
	if len(t.shown) > 0 && e.Outcome != engine.Unverified {
		l.uses = append(l.uses, Use{Run: state.Start.Run, Attempt: e.Attempt, Keys: t.shown, Passed: e.Outcome == engine.Passed})
	}
	t.shown = nil
	delete(t.passed, e.Step)
	switch open := t.open[e.Step]; {
	case e.Outcome == engine.Failed && !t.unchecked:
		t.open[e.Step] = &Lesson{Failure: e.Reason}
	case e.Outcome == engine.Failed || open == nil:
	// A pass on the same files is a flaky check, or a person's doing.
	case e.Outcome == engine.Unverified || len(open.Files) == 0:
		delete(t.open, e.Step)
	default:
		own, _ := state.In(e.Branch)
		lesson := *open
		lesson.Evidence = Evidence{Run: state.Start.Run, Step: e.Step, Attempt: e.Attempt, Tree: e.Tree}
		lesson.Workflow, lesson.Subject = state.Start.Workflow, NeedOf(own).Task
		t.passed[e.Step] = lesson
	}
}

func (l *Learner) merged(t *thread, branch string, state engine.State) {
	t.settle()
	delete(l.threads, branch)
	for above := range state.Threads() {
		if fan := above.Attempt.Fan; fan != nil && fan.Last != nil && fan.Last.Branch.ID == branch {
			parent := l.thread(above.Branch.ID)
			parent.settled = append(parent.settled, t.settled...)
			parent.did(t.all.Fix, t.all.Files)
		}
	}
}

func (t *thread) settle() {
	for _, step := range slices.Sorted(maps.Keys(t.passed)) {
		t.settled = append(t.settled, t.passed[step])
		delete(t.open, step)
	}
	clear(t.passed)
}

// did counts work towards every open failure, since on_fail may have it done in another step.
func (t *thread) did(summary string, files []string) {
	const mostFiles = 100
	for _, lesson := range append(slices.Collect(maps.Values(t.open)), &t.all) {
		if summary != "" && len(files) > 0 {
			lesson.Fix = summary
		}
		for _, file := range files {
			if len(lesson.Files) < mostFiles && !slices.Contains(lesson.Files, file) {
				lesson.Files = append(lesson.Files, file)
			}
		}
	}
}

func changedFiles(e engine.Event) (files []string) {
	if e.Changes != nil && !e.Changes.OnlyNotes {
		for _, change := range e.Changes.Files {
			files = append(files, change.Path)
		}
	}
	return files
}

// NeedOf says what a thread's present attempt is about. A run with no task is about its step.
func NeedOf(thread engine.State) (need Need) {
	step, item := thread.Step(), thread.Branch.Item
	values := map[string]string{"task": "", "artifacts_dir": "", "item": item.Name}
	for name, value := range thread.Start.Definition.Vars {
		values["vars."+name] = value
	}
	need.Task, need.Step = thread.Start.Task, workflow.Expand(step.Desc+"\n"+step.Do, values)
	if strings.TrimSpace(need.Task) == "" {
		need.Task, need.Step = need.Step, ""
	}
	if !strings.Contains(need.Task, item.Name) {
		need.Task = item.Name + ": " + need.Task
	}
	if need.Task = strings.TrimSpace(need.Task + "\n" + item.Detail); need.Task == "" {
		need.Task = thread.Attempt.Step
	}
	if feedback := thread.Attempt.Feedback; feedback.Outcome == engine.Failed {
		need.Failure = feedback.Reason
	}
	return need
}
