// Package cases tests a workflow's routes. A file of cases stands in for agents,
// commands and people, and the engine alone is run.
package cases

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/ralphflow/ralphflow/workflow"
)

// Folder is beside a workflow, and has its cases under the same name. No workflow is looked for in there.
const Folder = "cases"

// ErrNone is the error for a workflow that has no file of cases.
var ErrNone = errors.New("there are no cases")

// Beside returns where the cases of a workflow are, or would be.
func Beside(source workflow.Source) workflow.Source {
	if source.Builtin {
		source.File = path.Join(path.Dir(source.File), Folder, path.Base(source.File))
	} else {
		source.File = filepath.Join(filepath.Dir(source.File), Folder, filepath.Base(source.File))
	}
	return source
}

// Test runs the cases that are beside a workflow. Mistakes in their file are yamlfile.Diagnostics.
func Test(source workflow.Source, definition *workflow.Workflow) ([]Result, error) {
	file := Beside(source)
	src, err := file.Read()
	if errors.Is(err, fs.ErrNotExist) {
		if target, noLink := os.Readlink(file.File); noLink == nil && !file.Builtin {
			return nil, fmt.Errorf("%s is a link to %s, which is gone. Mend the link, or remove it", file.File, target)
		}
		return nil, ErrNone
	} else if err != nil {
		return nil, err
	}
	return testFile(file.File, src, definition)
}

func testFile(name string, src []byte, definition *workflow.Workflow) (results []Result, err error) {
	all, err := parse(name, src, definition)
	for _, c := range all {
		result := c.run(definition)
		result.File = name
		results = append(results, result)
	}
	return results, err
}

// Result is how one case went.
type Result struct {
	Name     string `json:"name"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Passed   bool   `json:"ok"`
	Expected Course `json:"expected"`
	Actual   Course `json:"actual"`
	// Problems says what is wrong, a sentence each.
	Problems []string `json:"problems"`
}

// Course is the way that a run took. What a case leaves out is not compared.
type Course struct {
	// Path has the place of every attempt, in order.
	Path []string `json:"path,omitempty"`
	// End is "completed", or the reason for a pause. At is the place of that pause.
	End string `json:"end"`
	At  string `json:"at,omitempty"`
}
