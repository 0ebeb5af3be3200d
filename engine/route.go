package engine

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/workflow"
)

// Outputs returns the latest outputs of the step with an id, in the workflow that
// has the step at the path from. It is nil if there are none; from must exist.
func (s State) Outputs(from, id string) workflow.Values {
	chain, ids := s.Start.Definition.Follow(from), strings.Split(from, "/")
	top := len(chain) - 1
	for top > 0 && chain[top-1].Step.Workflow == "" {
		top--
	}
	for own, step := range chain[top].Workflow.Paths() {
		if step.ID == id {
			return s.Steps[path.Join(path.Join(ids[:top]...), own)].Outputs
		}
	}
	return nil
}

// follow returns the path that the present step's routes lead to, and otherwise
// in a branch's own step. If a condition cannot be evaluated, the run is held
// on this step and ok is false.
func (s *State) follow(routes workflow.Routes, otherwise string) (to string, ok bool) {
	if s.atOwnStep() {
		return otherwise, true
	}
	a, vars := s.Attempt, map[string]string{}
	for _, link := range slices.Backward(s.chain()) {
		maps.Copy(vars, link.Workflow.Vars)
	}
	to, err := s.place().Workflow.Choose(routes, workflow.Facts{
		Task: s.Start.Task, Item: s.Branch.Item.Name, Vars: vars, FailCount: s.Steps[a.Step].FailCount, Reason: a.Verdict.Reason,
		Outputs: func(id string) workflow.Values { return s.Outputs(a.Step, id) },
	})
	if err != nil {
		why := fmt.Sprintf("The run cannot tell where to go from this step, so continuing does the step again.\n%v", err)
		s.redo(Verdict{Blocked, why})
		s.Hold = Hold{Reason: PauseBlocked, Detail: why}
		return "", false
	}
	if to != workflow.Done {
		to = path.Join(path.Dir(a.Step), to)
	}
	return to, true
}
