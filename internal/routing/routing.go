// Package routing chooses an agent for a task, and says on what grounds. It
// reports what it counted or measured, and never a confidence.
package routing

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/embed"
	"github.com/ralphflow/ralphflow/internal/outcomes"
	"github.com/ralphflow/ralphflow/workflow"
)

// DefaultAgent is chosen when no rung answers. It is a built-in, so it always exists.
const DefaultAgent = "implementer"

// The rungs of the ladder, from the top.
const (
	ByResults    = "results"
	ByEmbeddings = "embeddings"
	ByKeywords   = "keywords"
	ByDefault    = "default"
)

// Router has what a choice is made from.
type Router struct {
	Agents map[string]workflow.Agent
	Runs   []outcomes.Run
	// Embedder is nil where there is none, or nothing may be contacted.
	Embedder *embed.Embedder
}

// Query is the work to find an agent for. Step is empty for a task by itself.
type Query struct{ Task, Step string }

// Answer is what one rung said.
type Answer struct {
	Rung   string `json:"rung"`
	Reason string `json:"reason"`
}

// Choice is an agent, and the rung that chose it.
type Choice struct {
	Agent string `json:"agent"`
	Answer
	// Record is the agent's on similar tasks, whichever rung chose it.
	Record outcomes.Tally `json:"record"`
	// Skipped has why each higher rung did not answer.
	Skipped []Answer `json:"skipped"`
	// Model is nil unless one has a good record on similar tasks, at a known cost.
	Model *ModelAdvice `json:"model"`
}

// Route goes down the ladder until a rung answers.
func (r Router) Route(ctx context.Context, q Query) Choice {
	q = Query{clip.Head(q.Task, outcomes.MaxText), clip.Head(q.Step, outcomes.MaxText)}
	jobs := similarJobs(r.Runs, q)
	records := r.records(jobs)
	candidates, passedOver := r.candidates(records)
	choice := Choice{Model: cheapestGoodModel(jobs), Skipped: []Answer{}}
	for _, rung := range []struct {
		name string
		ask  func() (agent, reason string)
	}{
		{ByResults, func() (string, string) { return byResults(records) }},
		{ByEmbeddings, func() (string, string) { return r.byEmbeddings(ctx, q, candidates) }},
		{ByKeywords, func() (string, string) { return r.byKeywords(q, candidates) }},
		{ByDefault, func() (string, string) { return DefaultAgent, "no other rung answered" }},
	} {
		agent, reason := rung.ask()
		if agent != "" {
			choice.Agent, choice.Record = agent, records[agent]
			choice.Answer = Answer{rung.name, strings.Join(append([]string{reason}, passedOver...), "; ")}
			break
		}
		choice.Skipped = append(choice.Skipped, Answer{rung.name, reason})
	}
	return choice
}

// candidates leaves out the agents that do badly on such tasks, or the lower rungs would
// choose them for ever. Where the default does badly too, it is the tasks that are hard.
func (r Router) candidates(records map[string]outcomes.Tally) (names, passedOver []string) {
	for _, name := range slices.Sorted(maps.Keys(r.Agents)) {
		if poor(records[name]) && !poor(records[DefaultAgent]) {
			passedOver = append(passedOver, name+" is passed over: "+records[name].String())
		} else {
			names = append(names, name)
		}
	}
	return names, passedOver
}

// Lines is the choice for a person or a model to read.
func (c Choice) Lines() []string {
	lines := []string{c.Agent + ", by " + c.Rung + ": " + c.Reason}
	if c.Rung != ByResults && c.Record.Judged > 0 {
		lines = append(lines, "Its record on similar tasks: "+c.Record.String())
	}
	for _, skipped := range c.Skipped {
		lines = append(lines, "Not by "+skipped.Rung+": "+skipped.Reason)
	}
	if c.Model != nil {
		lines = append(lines, "Cheapest model with a good record: "+c.Model.String())
	}
	return lines
}
