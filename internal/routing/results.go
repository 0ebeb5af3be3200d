package routing

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/outcomes"
	"github.com/ralphflow/ralphflow/internal/terms"
	"github.com/ralphflow/ralphflow/internal/words"
)

const (
	// leastShared is the share of their terms that makes two texts similar.
	leastShared = 0.4
	// leastJudged is how many verdicts make a record.
	leastJudged = 3
)

func good(t outcomes.Tally) bool { return t.Judged >= leastJudged && 3*t.FirstTime >= 2*t.Judged }
func poor(t outcomes.Tally) bool { return t.Judged >= leastJudged && 3*t.FirstTime <= t.Judged }

// standing only orders records: 18 of 20 goes before 3 of 3. It is the lower end
// of Wilson's interval at one standard deviation.
func standing(t outcomes.Tally) float64 {
	n, passes := float64(t.Judged), float64(t.FirstTime)
	return (passes + 0.5 - math.Sqrt(passes*(n-passes)/n+0.25)) / (n + 1)
}

func similar(a, b []string) bool { return terms.Similarity(a, b) >= leastShared }

// similarJobs believes only runs that were made here. A step is compared with
// steps as well, since one task has steps for different agents.
func similarJobs(runs []outcomes.Run, q Query) (jobs []outcomes.Job) {
	task, step := terms.Set(q.Task), terms.Set(q.Step)
	for _, run := range runs {
		if !run.Local {
			continue
		}
		sameTask := similar(task, run.Task) || q.Step != "" && len(task)+len(run.Task) == 0
		for _, job := range run.Jobs {
			var fits bool
			if q.Step != "" {
				fits = sameTask && similar(step, run.Steps[job.Step])
			} else {
				fits = sameTask || similar(task, job.Item) || len(run.Task) == 0 && similar(task, run.Steps[job.Step])
			}
			if fits {
				jobs = append(jobs, job)
			}
		}
	}
	return jobs
}

// records has a tally for each agent that still exists.
func (r Router) records(jobs []outcomes.Job) map[string]outcomes.Tally {
	records := map[string]outcomes.Tally{}
	for _, job := range jobs {
		if _, exists := r.Agents[job.Agent]; exists {
			record := records[job.Agent]
			record.Count(job.Result)
			records[job.Agent] = record
		}
	}
	return records
}

// leaders returns the names whose records are good, best first.
func leaders(records map[string]outcomes.Tally) []string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(records)), func(name string) bool { return !good(records[name]) })
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(standing(records[b]), standing(records[a])) })
	return names
}

func byResults(records map[string]outcomes.Tally) (agent, reason string) {
	judged := 0
	for _, record := range records {
		judged += record.Judged
	}
	switch best := leaders(records); {
	case judged == 0:
		return "", "no agent has a verified result on a similar task"
	case len(best) == 0:
		return "", fmt.Sprintf("of %s on similar tasks, no agent has %d or more with two thirds passed first time", words.Count(judged, "result"), leastJudged)
	case len(best) > 1 && standing(records[best[0]]) == standing(records[best[1]]):
		return "", fmt.Sprintf("%s and %s have the same record on similar tasks: %s", best[0], best[1], records[best[0]])
	default:
		return best[0], "on similar tasks, " + records[best[0]].String()
	}
}

// ModelAdvice is a model and how it has done on similar tasks.
type ModelAdvice struct {
	Name   string         `json:"name"`
	Record outcomes.Tally `json:"record"`
	// Cost is the mean for work that it began, with the retries and the verifiers.
	Cost float64 `json:"mean_cost_usd"`
}

func (m ModelAdvice) String() string {
	return fmt.Sprintf("%s (%s, %s each)", m.Name, m.Record, words.Cost(engine.Usage{Calls: 1, CostUSD: &m.Cost}))
}

func cheapestGoodModel(jobs []outcomes.Job) (cheapest *ModelAdvice) {
	records, costs := map[string]outcomes.Tally{}, map[string][]float64{}
	for _, job := range jobs {
		if job.Model == "" || job.Result == outcomes.Unverified {
			continue
		}
		record := records[job.Model]
		record.Count(job.Result)
		records[job.Model] = record
		if effort := job.Effort(); effort.CostUSD != nil && job.Efforts[job.Model].Calls > 0 {
			costs[job.Model] = append(costs[job.Model], *effort.CostUSD)
		}
	}
	for _, name := range leaders(records) {
		advice := ModelAdvice{Name: name, Record: records[name]}
		for _, cost := range costs[name] {
			advice.Cost += cost / float64(len(costs[name]))
		}
		if len(costs[name]) > 0 && (cheapest == nil || advice.Cost < cheapest.Cost) {
			cheapest = &advice
		}
	}
	return cheapest
}
