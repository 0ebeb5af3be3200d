package web

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/graph"
	"github.com/ralphflow/ralphflow/internal/ledger"
	"github.com/ralphflow/ralphflow/internal/words"
)

const (
	maxTask        = 8 << 10
	maxWorkers     = 60
	maxChartPoints = 120
)

// overview is all that the page shows of a run, but for the timeline. Its size does not grow with the log.
type overview struct {
	row
	Task     string `json:"task"`
	Activity string `json:"activity"`
	Stop     *stop  `json:"stop"`
	// Active has the status of each attempt that a thread is at.
	Active map[int]engine.Status `json:"active"`
	// Focus is the attempt that a person has most to do with, and Path its step.
	Focus int                 `json:"focus"`
	Path  string              `json:"path"`
	Steps map[string]standing `json:"steps"`
	// Taken has the edges that the run went by, as "FROM KIND TO".
	Taken []string `json:"taken"`
	// Rewindable are the paths of the steps that it can go back to, oldest first.
	Rewindable []string              `json:"rewindable"`
	Origin     string                `json:"origin"`
	Tree       string                `json:"tree"`
	Spent      []spending            `json:"spent"`
	ByModel    map[string]ledger.Sum `json:"by_model"`
	// Worktree is the run's own folder, if it has one.
	Worktree string `json:"worktree,omitempty"`
}

// place names a stop, so that an answer to one is never taken for an answer to another.
type place struct {
	Turn    int         `json:"turn"`
	Attempt int         `json:"attempt"`
	Gate    engine.Gate `json:"gate"`
}

// stop is what a run waits for.
type stop struct {
	Place  place  `json:"place"`
	Why    string `json:"why"`
	Detail string `json:"detail"`
	// Raise is the flag that gets it past a limit.
	Raise string `json:"raise,omitempty"`
	// Command ends the wait from a shell.
	Command string `json:"command"`
	// Where names the step and its branch, and Folder is that branch's own, if it has one.
	Where  string `json:"where"`
	Folder string `json:"folder,omitempty"`
}

// standing is where a run is with one step.
type standing struct {
	Status    string `json:"status"`
	Attempts  int    `json:"attempts"`
	FailCount int    `json:"fail_count"`
	// Latest is its last attempt.
	Latest  int      `json:"latest"`
	Tally   string   `json:"tally,omitempty"`
	Workers []worker `json:"workers,omitempty"`
	// MoreWorkers counts those left out. Those at work never are, while there is room.
	MoreWorkers int `json:"more_workers,omitempty"`
}

type worker struct {
	artifacts.Worker
	Latest int `json:"latest"`
}

func (h *history) overview(project *driver.Project) overview {
	s, focus := h.state, h.state.Focus()
	o := overview{
		row: h.row(), Task: clip.Middle(s.Start.Task, maxTask), Active: h.active(), Focus: focus.Attempt.ID, Path: focus.Attempt.Step,
		Taken: h.taken(), Rewindable: []string{}, Origin: s.Origin, Tree: s.Tree, Spent: thin(h.spent), ByModel: maps.Clone(h.byModel),
	}
	if o.Steps = h.standings(o.Active); project.Worktree() {
		o.Worktree = project.Root
	}
	if s.Next() != "" {
		o.Stop = &stop{Place: h.place(), Why: whyStopped(s), Detail: words.Printable(s.Hold.Detail), Raise: s.Hold.Flag, Command: s.Next(), Where: words.Step(engine.Event{Step: o.Path, Item: focus.Branch.Name})}
		if folder := focus.Branch.Folder; folder != "" {
			o.Stop.Folder = project.BranchFolder(s.Start.Run, folder)
		}
	}
	for path, step := range s.Steps {
		if step.Entry.Attempt > 0 {
			o.Rewindable = append(o.Rewindable, path)
		}
	}
	slices.SortFunc(o.Rewindable, func(a, b string) int { return cmp.Compare(s.Steps[a].Entry.Attempt, s.Steps[b].Entry.Attempt) })
	return o
}

func (h *history) place() place {
	focus := h.state.Focus()
	return place{h.turn, focus.Attempt.ID, focus.Hold.Gate}
}

func whyStopped(s engine.State) string {
	if s.Status == engine.Interrupted {
		return "Nothing is working on this run. All that it had recorded is kept."
	}
	_, why, _ := strings.Cut(words.Pause(s.Hold.Reason, s.Hold.Gate), ": ")
	return string(unicode.ToUpper(rune(why[0]))) + why[1:]
}

func (h *history) active() map[int]engine.Status {
	active := map[int]engine.Status{}
	if h.state.Status.Finished() {
		return active
	}
	for thread := range h.state.Threads() {
		status := h.state.Status
		if thread.Status == engine.Paused {
			status = engine.Paused
		}
		for _, caller := range thread.Callers {
			active[caller.ID] = status
		}
		if a := thread.Attempt; a.Stage != engine.StageOver || thread.Hold.Reason == engine.PauseGate {
			active[a.ID] = status
		}
	}
	return active
}

func (h *history) standings(active map[int]engine.Status) map[string]standing {
	steps := map[string]standing{}
	// The steps inside branches are known only by their attempts.
	for path, id := range h.latestAt {
		a := h.attempts[id]
		steps[path] = standing{Status: cmp.Or(string(active[id]), a.Outcome), Attempts: a.Number, Latest: id}
	}
	for _, step := range artifacts.StatusOf(h.state).AllSteps() {
		latest := h.latestAt[step.ID]
		own := standing{
			Status: cmp.Or(string(active[latest]), step.Status), Attempts: step.Attempts, FailCount: step.FailCount, Latest: latest, Tally: words.Tally(step),
		}
		workers := step.Workers
		if own.MoreWorkers = max(len(workers)-maxWorkers, 0); own.MoreWorkers > 0 {
			live := slices.IndexFunc(workers, func(w artifacts.Worker) bool { return !w.Status.Merged() })
			workers = workers[min(max(live, 0), own.MoreWorkers):][:maxWorkers]
		}
		for _, w := range workers {
			w.Name, w.Workers = headline(w.Name), nil
			own.Workers = append(own.Workers, worker{w, h.latestIn[w.ID]})
		}
		steps[step.ID] = own
	}
	return steps
}

func (h *history) taken() []string {
	taken := []string{}
	for _, path := range append([]string{""}, slices.Sorted(maps.Keys(h.latestAt))...) {
		if g := graph.At(h.state.Start.Definition, path); g != nil {
			for _, edge := range g.Edges {
				if h.trail.Crossed(edge) > 0 {
					taken = append(taken, edge.From+" "+edge.Kind+" "+edge.To)
				}
			}
		}
	}
	return taken
}

// thin keeps as many points as a chart can show, and always the last.
func thin(all []spending) []spending {
	kept := make([]spending, min(len(all), maxChartPoints))
	for i := range kept {
		kept[i] = all[(i+1)*len(all)/len(kept)-1]
	}
	return kept
}

func layOutRun(h *history, r *http.Request) (any, error) {
	if g := graph.At(h.state.Start.Definition, r.FormValue("path")); g != nil {
		return g, nil
	}
	return nil, refuse(http.StatusNotFound, "no step %q of this run calls a workflow", r.FormValue("path"))
}
