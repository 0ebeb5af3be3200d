package routing

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/outcomes"
	"github.com/ralphflow/ralphflow/internal/terms"
)

// Suggestion is what fits a prompt. Either part is nil where nothing does.
type Suggestion struct {
	Agent    *Choice         `json:"agent"`
	Workflow *WorkflowChoice `json:"workflow"`
}

// WorkflowChoice is a workflow, chosen ByResults or ByKeywords.
type WorkflowChoice struct {
	Name string `json:"name"`
	Answer
}

// Suggest is for a prompt that asked for no advice, so it contacts nothing, and offers
// the default agent only on its record. The workflows are descriptions by name.
func (r Router) Suggest(ctx context.Context, prompt string, workflows map[string]string) (s Suggestion) {
	r.Embedder = nil
	if choice := r.Route(ctx, Query{Task: prompt}); choice.Agent != DefaultAgent || choice.Rung == ByResults {
		s.Agent = &choice
	}
	task := terms.Set(clip.Head(prompt, outcomes.MaxText))
	if s.Workflow = r.workflowByResults(task, workflows); s.Workflow == nil {
		s.Workflow = workflowByDescription(task, workflows)
	}
	return s
}

// String has a line for each part, and is empty if nothing fits.
func (s Suggestion) String() string {
	var lines []string
	if w := s.Workflow; w != nil {
		lines = append(lines, fmt.Sprintf("Workflow: %s, by %s: %s", w.Name, w.Rung, w.Reason))
	}
	if s.Agent != nil {
		lines = append(lines, "Agent: "+s.Agent.Lines()[0])
	}
	return strings.Join(lines, "\n")
}

// workflowByResults counts the runs that ended, and those that have stopped after a failure.
func (r Router) workflowByResults(task []string, workflows map[string]string) *WorkflowChoice {
	records := map[string]outcomes.Tally{}
	for _, run := range r.Runs {
		stuck := run.Status == engine.Paused && slices.ContainsFunc(run.Jobs, func(job outcomes.Job) bool { return job.Result == outcomes.Failed })
		if _, exists := workflows[run.Workflow]; exists && run.Local && (run.Status.Finished() || stuck) && similar(task, run.Task) {
			record := records[run.Workflow]
			if record.Judged++; run.Status == engine.Completed && !run.Unverified {
				record.FirstTime++
			}
			records[run.Workflow] = record
		}
	}
	best := leaders(records)
	if len(best) == 0 {
		return nil
	}
	record := records[best[0]]
	return &WorkflowChoice{best[0], Answer{ByResults, fmt.Sprintf("on similar tasks, %d of %d runs completed with every step verified", record.FirstTime, record.Judged)}}
}

// workflowByDescription wants three terms in common, of which one in the name counts as two.
func workflowByDescription(task []string, workflows map[string]string) (choice *WorkflowChoice) {
	best := 2
	for _, name := range slices.Sorted(maps.Keys(workflows)) {
		score, shared, inName := 0, 0, terms.Set(name)
		for _, term := range terms.Set(name + "\n" + workflows[name]) {
			if slices.Contains(task, term) {
				if score, shared = score+1, shared+1; slices.Contains(inName, term) {
					score++
				}
			}
		}
		if score > best {
			best, choice = score, &WorkflowChoice{name, Answer{ByKeywords, fmt.Sprintf("%d words are in its name or description, “%s”", shared, clip.Line(workflows[name], 100))}}
		}
	}
	return choice
}
