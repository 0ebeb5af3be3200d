package runfiles

import (
	"maps"
	"slices"

	"github.com/ralphflow/ralphflow/engine"
)

// touched follows changed files from folder to folder, so that only work that reached the project counts.
type touched struct {
	// files is by the branch that owns a folder. The project's is "".
	files map[string]map[string]bool
	// owner has the branch in whose folder each works, and above the one in whose folder it is merged.
	owner, above map[string]string
	// branchOf has each attempt's.
	branchOf map[int]string
}

func newTouched() touched {
	return touched{map[string]map[string]bool{"": {}}, map[string]string{}, map[string]string{}, map[int]string{}}
}

func (t touched) add(e engine.Event, s engine.State) {
	switch apart := e.Branch != "" && t.owner[e.Branch] == e.Branch; {
	case e.Type == engine.StepStart:
		t.branchOf[e.Attempt] = e.Branch
	case e.Type == engine.BranchStart:
		t.above[e.Branch] = t.owner[t.branchOf[e.Attempt]]
		t.owner[e.Branch] = t.above[e.Branch]
		if thread, _ := s.In(e.Branch); thread.Branch.Apart {
			t.owner[e.Branch], t.files[e.Branch] = e.Branch, map[string]bool{}
		}
	case apart && e.Outcome == engine.Merged:
		maps.Copy(t.files[t.above[e.Branch]], t.files[e.Branch])
	case apart && e.Outcome == engine.Conflicted && e.Tree == e.Onto: // It starts again from the merged files.
		clear(t.files[e.Branch])
	case e.Changes != nil:
		for _, file := range e.Changes.Files {
			t.files[t.owner[e.Branch]][file.Path] = true
		}
	}
}

func (t touched) inProject() []string { return slices.Sorted(maps.Keys(t.files[""])) }
