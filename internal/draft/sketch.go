package draft

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/yamledit"
	"github.com/ralphflow/ralphflow/workflow"
)

// sketch reads what it can of a workflow that has mistakes, so that it can still be
// drawn and put right on the graph. It is nil unless the steps can be told apart.
func sketch(outline *yamledit.Outline) *workflow.Workflow {
	taken := map[string]bool{"": true, workflow.Done: true}
	children := map[string][]yamledit.Step{}
	for _, step := range outline.Steps {
		if taken[step.ID] || strings.Contains(step.ID, "/") {
			return nil
		}
		taken[step.ID], children[step.Parent] = true, append(children[step.Parent], step)
	}
	top := readFields(outline.Fields)
	w := &workflow.Workflow{ManualStep: top.gates("manual_step"), ManualPhase: top.gates("manual_phase"), Steps: sketchSteps(children, "")}
	for i, written := range children[""] {
		next := workflow.Done
		if i+1 < len(w.Steps) {
			next = w.Steps[i+1].ID
		}
		f := readFields(written.Fields)
		w.Steps[i].OnPass, w.Steps[i].OnFail = f.routes("on_pass", written.Pass, next), f.routes("on_fail", written.Fail, written.ID)
	}
	return w
}

func sketchSteps(children map[string][]yamledit.Step, parent string) (steps []workflow.Step) {
	for _, written := range children[parent] {
		f := readFields(written.Fields)
		step := workflow.Step{
			ID: written.ID, Desc: f.text("desc"), Do: f.text("do"), Check: f.text("check"),
			Voters: make([]workflow.Voter, len(f.items("check_voting"))), Parallel: sketchSteps(children, written.ID),
		}
		step.MaxParallel = len(step.Parallel)
		for key, work := range map[string]*string{"run": &step.Run, "workflow": &step.Workflow} {
			if f[key] != nil {
				*work = cmp.Or(f.text(key), "…")
			}
		}
		for _, item := range f.items("verify") {
			command := readFields(item)
			step.Verify = append(step.Verify, workflow.Command{
				Run: as[string](item) + command.text("run"), Use: command.text("use"), Expect: workflow.Expect(command.text("expect")),
			})
		}
		step.ForEach, step.Race = as[*workflow.List](f["for_each"]), as[int](f["race"])
		steps = append(steps, step)
	}
	return steps
}

// as decodes as much as has the type that it should.
func as[T any](data json.RawMessage) (value T) {
	_ = json.Unmarshal(data, &value)
	return value
}

type fields map[string]json.RawMessage

func readFields(data json.RawMessage) fields { return as[fields](data) }

func (f fields) text(key string) string { return as[string](f[key]) }

func (f fields) items(key string) []json.RawMessage {
	if items := as[[]json.RawMessage](f[key]); items != nil || f[key] == nil || string(f[key]) == "null" {
		return items
	}
	return []json.RawMessage{f[key]}
}

func (f fields) gates(key string) (gates []string) {
	for _, item := range f.items(key) {
		gates = slices.AppendSeq(gates, strings.FieldsSeq(strings.ReplaceAll(as[string](item), ",", " ")))
	}
	return gates
}

func (f fields) routes(key string, targets []string, implied string) (routes workflow.Routes) {
	if len(targets) == 0 {
		return workflow.Routes{{To: implied}}
	}
	items := f.items(key)
	for i, to := range targets {
		routes = append(routes, workflow.Route{When: readFields(items[i]).text("when"), To: to})
	}
	return routes
}
