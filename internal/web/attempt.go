package web

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/render"
	"github.com/ralphflow/ralphflow/internal/words"
	"github.com/ralphflow/ralphflow/workflow"
)

const maxFindings = 200

// attemptDetail is what happened in one attempt.
type attemptDetail struct {
	Entry    entry     `json:"entry"`
	Base     string    `json:"base"`
	From     string    `json:"from"`
	To       string    `json:"to"`
	Models   []string  `json:"models"`
	Findings []finding `json:"findings"`
	// Omitted counts the findings before those.
	Omitted int `json:"omitted"`
}

// finding is one thing that an attempt did or was told.
type finding struct {
	// Kind is "agent", "command", "vote", "verdict", "person" or "note".
	Kind    string `json:"kind"`
	Title   string `json:"title"`
	Outcome string `json:"outcome,omitempty"`
	Note    string `json:"note,omitempty"`
	// Criterion is what a verifier was asked.
	Criterion string `json:"criterion,omitempty"`
	Text      string `json:"text,omitempty"`
	// Markdown has a model's words, in the place of Text.
	Markdown render.HTML `json:"markdown,omitempty"`
}

func (s *Server) describeAttempt(r *http.Request) (any, error) {
	var a attempt
	var definition *workflow.Workflow
	err := s.folds.read(r.PathValue("run"), func(h *history) error {
		found := h.attempts[number(r.PathValue("attempt"))]
		if found == nil {
			return refuse(http.StatusNotFound, "this run has no attempt %s", r.PathValue("attempt"))
		}
		a, definition = *found, h.state.Start.Definition // Its lists are only ever appended to.
		return nil
	})
	if err != nil {
		return nil, err
	}
	findings := []finding{}
	for _, e := range a.events {
		findings = append(findings, findingsOf(e, definition)...)
	}
	omitted := max(len(findings)-maxFindings, 0)
	return attemptDetail{a.entry, a.base, a.from, a.to, append([]string{}, a.models...), findings[omitted:], omitted}, nil
}

func findingsOf(e engine.Event, definition *workflow.Workflow) (all []finding) {
	add := func(kind, title, text string) {
		all = append(all, finding{Kind: kind, Title: title, Outcome: string(e.Outcome), Text: words.Printable(text)})
	}
	if e.Summary != "" {
		all = append(all, finding{Kind: "agent", Title: "The agent says", Markdown: render.Reply(e.Summary)})
	}
	for _, c := range e.Commands {
		outcome := map[bool]engine.Outcome{true: engine.Passed, false: engine.Failed}[c.OK]
		all = append(all, finding{Kind: "command", Title: c.Command, Outcome: string(outcome), Note: words.CommandResult(c), Text: words.Printable(c.Output)})
	}
	if len(e.Outputs) > 0 {
		add("note", "Outputs", words.Outputs(e.Outputs))
	}
	switch e.Type {
	case engine.VoteResult:
		all = append(all, voteOf(e, definition))
	case engine.CheckResult:
		add("verdict", string(e.Outcome), e.Reason)
	case engine.DoStopped:
		add("note", "The agent stopped: "+words.Outcome(e.Outcome), e.Reason)
	case engine.RequireResult:
		if e.Outcome != engine.Passed {
			add("note", "What the step requires does not hold", e.Reason)
		}
	case engine.WorkflowResumed:
		add("person", words.Aside(e), e.Reason)
	case engine.MergeResult, engine.Notice:
		add("note", words.Aside(e), e.Reason)
	case engine.ItemsListed:
		add("note", words.Count(len(e.Items), "item")+" to do", e.Reason)
	case engine.SubworkflowEnd:
		add("note", "The workflow that it called has ended", "")
	}
	return all
}

func voteOf(e engine.Event, definition *workflow.Workflow) finding {
	vote := finding{
		Kind: "vote", Title: "Verifier", Outcome: string(e.Outcome), Note: cmp.Or(e.Model, e.Runner), Markdown: render.Reply(e.Reason),
	}
	if chain := definition.Follow(e.Step); chain != nil {
		jury := chain[len(chain)-1].Step.Jury(workflow.Verifier{})
		if len(jury) > 1 {
			vote.Title = fmt.Sprintf("Verifier %d of %d", e.Voter+1, len(jury))
		}
		if e.Voter < len(jury) {
			vote.Criterion = jury[e.Voter].Check
		}
	}
	return vote
}
