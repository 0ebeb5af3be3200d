// Package graph draws a workflow: as nodes and edges with coordinates, as SVG,
// as Mermaid and as text. Every drawing depends on the workflow alone.
package graph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/words"
	"github.com/ralphflow/ralphflow/workflow"
)

// Graph is one workflow, laid out in pixels from its top left corner.
type Graph struct {
	Width  int `json:"width"`
	Height int `json:"height"`
	// Nodes are the steps in order, and then the end.
	Nodes []Node `json:"nodes"`
	Edges []Edge `json:"edges"`
}

// Kind is what does a node's work.
type Kind string

// The kinds. One that fans out outranks what each branch does.
const (
	Do       Kind = "do"
	Run      Kind = "run"
	Workflow Kind = "workflow"
	ForEach  Kind = "for_each"
	Parallel Kind = "parallel"
	Race     Kind = "race"
	End      Kind = "end"
)

// Node is a step, a parallel branch, or the end.
type Node struct {
	// Path is the step's, as events have it. The end's id is workflow.Done.
	Path        string `json:"path"`
	ID          string `json:"id"`
	Description string `json:"description,omitempty"`
	Kind        Kind   `json:"kind"`
	// Workflow names the child that it calls, which At(w, Path) draws.
	Workflow string `json:"workflow,omitempty"`
	// Checks are its verify commands and then its verifiers, in words.
	Checks []string `json:"checks,omitempty"`
	// Gates has "do", "check" and "step", for where it waits for approval.
	Gates        []string `json:"gates,omitempty"`
	MaxFailCount int      `json:"max_fail_count,omitempty"`
	// Branches lie inside the node's box.
	Branches []Node `json:"branches,omitempty"`
	// Lines are what the box has room for below its title, LineHeight apart. They are not cut to its width.
	Lines []Line `json:"lines,omitempty"`
	Box
}

// Line is one line of text in a node. Its Role is "description", "work", "checks" or "gates".
type Line struct {
	Role string `json:"role"`
	Text string `json:"text"`
}

// Edge is one route.
type Edge struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Kind is Pass or Fail, and Route the index among that kind's routes of From.
	Kind  string `json:"kind"`
	Route int    `json:"route"`
	When  string `json:"when,omitempty"`
	// Retry marks an edge that returns to the step it left.
	Retry bool `json:"retry,omitempty"`
	// Label is short enough for the room at LabelAt, and may be empty.
	Label   string `json:"label,omitempty"`
	LabelAt Anchor `json:"label_at"`
	// Points are the corners of a line of right angles, and D the same as a rounded SVG path.
	Points []Point `json:"points"`
	D      string  `json:"d"`

	// otherwise marks the default among several routes.
	otherwise bool
	track
}

// The kinds of edge.
const (
	Pass = "pass"
	Fail = "fail"
)

// Of lays out a workflow.
func Of(w *workflow.Workflow) *Graph { return Under(w, "") }

// At lays out the child that the step at a path calls, or is nil if it calls none. The empty path is w itself.
func At(w *workflow.Workflow, path string) *Graph {
	if path == "" {
		return Of(w)
	}
	if chain := w.Follow(path); chain != nil {
		if child := w.Children[chain[len(chain)-1].Step.Workflow]; child != nil {
			return Under(child, path+"/")
		}
	}
	return nil
}

// Under lays out a workflow with a prefix, such as "build/", before every path.
func Under(w *workflow.Workflow, prefix string) *Graph {
	g := &Graph{Edges: []Edge{}}
	rows := map[string]int{workflow.Done: len(w.Steps)}
	for i, step := range w.Steps {
		g.Nodes, rows[step.ID] = append(g.Nodes, nodeOf(w, step, prefix)), i
	}
	g.Nodes = append(g.Nodes, Node{Path: prefix + workflow.Done, ID: workflow.Done, Kind: End})
	for from, step := range w.Steps {
		connect := func(kind string, routes workflow.Routes) {
			for i, route := range routes {
				if to, known := rows[route.To]; known {
					g.Edges = append(g.Edges, Edge{
						From: prefix + step.ID, To: prefix + route.To, Kind: kind, Route: i, When: route.When, Retry: from == to,
						otherwise: i > 0 && route.When == "", track: track{from: from, to: to},
					})
				}
			}
		}
		connect(Pass, step.OnPass)
		connect(Fail, step.OnFail)
	}
	g.assignLanes()
	g.place()
	return g
}

func nodeOf(w *workflow.Workflow, step workflow.Step, prefix string) Node {
	n := Node{
		Path: prefix + step.ID, ID: step.ID, Description: step.Desc, Workflow: step.Workflow,
		Checks: checksOf(step), MaxFailCount: step.MaxFailCount,
	}
	var work string
	n.Kind, work = workOf(step)
	var waits []string
	gate := func(name string, set bool, when string) {
		if set {
			n.Gates, waits = append(n.Gates, name), append(waits, when)
		}
	}
	gate("do", slices.Contains(w.ManualPhase, step.ID+".do"), "after DO")
	gate("check", slices.Contains(w.ManualPhase, step.ID+".check"), "before the verifier")
	gate("step", slices.Contains(w.ManualStep, step.ID), "on passing")
	line := func(role, label, text string) {
		if text = oneLine(text); text != "" {
			n.Lines = append(n.Lines, Line{role, label + text})
		}
	}
	if step.Desc == "" {
		line("description", "", step.Do)
	}
	line("description", "", step.Desc)
	line("work", "", work)
	line("checks", "check: ", strings.Join(n.Checks, ", "))
	line("gates", "approval ", strings.Join(waits, ", "))
	for _, branch := range step.Parallel {
		n.Branches = append(n.Branches, nodeOf(w, branch, n.Path+"/"))
	}
	return n
}

// workOf returns a step's kind, and what the kind leaves unsaid.
func workOf(step workflow.Step) (kind Kind, work string) {
	switch kind = Do; {
	case step.Run != "":
		kind, work = Run, "$ "+step.Run
	case step.Workflow != "":
		kind, work = Workflow, "calls "+step.Workflow
	}
	var fan string
	switch {
	case step.ForEach != nil:
		kind, fan = ForEach, "each of "+listName(step.ForEach)
	case len(step.Parallel) > 0:
		kind = Parallel
	case step.Race > 0:
		kind, fan = Race, fmt.Sprintf("first of %d tries", step.Race)
	}
	if step.ForEach != nil && step.MaxParallel > 1 || step.MaxParallel < len(step.Parallel) {
		fan = strings.TrimPrefix(fmt.Sprintf("%s, %d at a time", fan, step.MaxParallel), ", ")
	}
	if fan != "" && work != "" {
		fan += ": "
	}
	return kind, fan + work
}

func listName(list *workflow.List) string {
	switch {
	case list.File() != "":
		return list.File()
	case list.Step != "":
		return list.Step + "." + list.Output
	}
	return words.Count(len(list.Items), "item")
}

func checksOf(step workflow.Step) (checks []string) {
	for _, command := range step.Verify {
		text := oneLine(command.Use + command.Run)
		if command.Expect == workflow.ExpectFail {
			text += " must fail"
		}
		checks = append(checks, text)
	}
	switch voters := len(step.Jury(workflow.Verifier{})); {
	case voters == 1:
		checks = append(checks, "verifier")
	case voters > 1:
		checks = append(checks, words.Count(voters, "verifier"))
	}
	return checks
}

// caption says when an edge is taken. It is empty for a plain pass.
func (e Edge) caption() string {
	condition := ""
	if e.When != "" {
		condition = "if " + oneLine(e.When)
	} else if e.otherwise {
		condition = "otherwise"
	}
	if e.Kind == Fail {
		return strings.TrimSpace("fail " + condition)
	}
	return condition
}

func oneLine(text string) string { return clip.Line(words.Printable(text), 240) }
