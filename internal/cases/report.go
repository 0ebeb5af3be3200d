package cases

import (
	"fmt"
	"strings"

	"github.com/clipperhouse/displaywidth"
)

// Report is the results of all the workflows that were tested.
type Report struct {
	Passed    int     `json:"passed"`
	Failed    int     `json:"failed"`
	Workflows []Suite `json:"workflows"`
}

// Suite is the results of one workflow.
type Suite struct {
	Workflow string   `json:"name"`
	Cases    []Result `json:"cases"`
}

// Add counts a workflow's results.
func (r *Report) Add(workflow string, results []Result) {
	r.Workflows = append(r.Workflows, Suite{workflow, append([]Result{}, results...)})
	for _, result := range results {
		if result.Passed {
			r.Passed++
		} else {
			r.Failed++
		}
	}
}

// SideBySide shows both courses. Of long paths it shows where they part, or with none expected where the run ended.
func (r Result) SideBySide() (lines []string) {
	const around = 10
	want, got := r.Expected, r.Actual
	parting, length := want.Shared(got), max(len(want.Path), len(got.Path))
	if want.Path == nil {
		parting = length
	}
	cell := func(path []string, i int) string {
		if i < len(path) {
			return path[i]
		}
		return ""
	}
	rows := [][3]string{{"", "expected", "actual"}}
	for i := max(parting-around, 0); i < min(parting+around, length); i++ {
		number := fmt.Sprint(i + 1)
		if i == parting {
			number = "> " + number
		}
		rows = append(rows, [3]string{number, cell(want.Path, i), cell(got.Path, i)})
	}
	if length > parting+around {
		rows = append(rows, [3]string{"…"})
	}
	rows = append(rows, [3]string{"end", want.Ending(), got.Ending()})
	widest := 0
	for _, row := range rows {
		widest = max(widest, displaywidth.String(row[1]))
	}
	for _, row := range rows {
		gap := strings.Repeat(" ", widest-displaywidth.String(row[1]))
		lines = append(lines, strings.TrimRight(fmt.Sprintf("%5s  %s%s  %s", row[0], row[1], gap, row[2]), " "))
	}
	return lines
}
