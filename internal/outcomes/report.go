package outcomes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"
)

// Tally counts jobs by their results.
type Tally struct {
	// Judged counts those that a check or a person has decided. FirstTime and Rejected are among them, and Unverified is not.
	Judged     int `json:"judged"`
	FirstTime  int `json:"passed_first_time"`
	Rejected   int `json:"rejected"`
	Unverified int `json:"unverified"`
}

// Count adds a job.
func (t *Tally) Count(result Result) {
	switch result {
	case "":
		return
	case Unverified:
		t.Unverified++
		return
	case FirstTime:
		t.FirstTime++
	case Rejected:
		t.Rejected++
	}
	t.Judged++
}

// String is like "7 of 9 passed first time".
func (t Tally) String() string {
	text := fmt.Sprintf("%d of %d passed first time", t.FirstTime, t.Judged)
	if t.Rejected > 0 {
		text += fmt.Sprintf(", %d rejected at a gate", t.Rejected)
	}
	return text
}

// Effort is all that the job took.
func (j Job) Effort() (total Effort) {
	for _, model := range slices.Sorted(maps.Keys(j.Efforts)) {
		total = total.plus(j.Efforts[model])
	}
	return total
}

// Row is the jobs of one workflow, step, agent or model.
type Row struct {
	Name string `json:"name"`
	Tally
	// Rate is FirstTime over Judged, and nil if nothing was judged.
	Rate *float64 `json:"first_time_rate"`
	Effort
}

// Report has its rows in order of name. A step's name is WORKFLOW/PATH.
type Report struct {
	Workflows []Row `json:"workflows"`
	Steps     []Row `json:"steps"`
	Agents    []Row `json:"agents"`
	Models    []Row `json:"models"`
}

// Summarise sums up the jobs that began at a time or later.
func Summarise(runs []Run, since time.Time) Report {
	workflows, steps, agents, models := table{}, table{}, table{}, table{}
	for _, run := range runs {
		for _, job := range run.Jobs {
			if job.Began.Before(since) {
				continue
			}
			effort := job.Effort()
			workflows.add(run.Workflow, job.Result, effort)
			steps.add(run.Workflow+"/"+job.Step, job.Result, effort)
			agents.add(job.Agent, job.Result, effort)
			models.add(job.Model, job.Result, Effort{})
			for model, own := range job.Efforts {
				models.add(model, "", own)
			}
		}
	}
	return Report{workflows.rows(), steps.rows(), agents.rows(), models.rows()}
}

type table map[string]Row

func (t table) add(name string, result Result, effort Effort) {
	if name != "" {
		row := t[name]
		row.Count(result)
		row.Name, row.Effort = name, row.plus(effort)
		t[name] = row
	}
}

func (t table) rows() []Row {
	rows := slices.AppendSeq([]Row{}, maps.Values(t))
	for i, row := range rows {
		if row.Judged > 0 {
			rows[i].Rate = new(float64(row.FirstTime) / float64(row.Judged))
		}
		if row.Calls == 0 {
			rows[i].CostUSD = new(row.KnownCost)
		}
	}
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Compare(a.Name, b.Name) })
	return rows
}
