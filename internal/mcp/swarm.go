package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/workflow"
)

const (
	swarmName     = "swarm"
	defaultAtOnce = 4
)

// swarmInput takes no shell text: a workflow's commands are neither sandboxed nor shown to the user by the host.
type swarmInput struct {
	Tasks       []string `json:"tasks" jsonschema:"Independent tasks, each complete in itself"`
	Check       string   `json:"check" jsonschema:"What a verifier must find true of each task's result"`
	MaxParallel int      `json:"max_parallel,omitempty" jsonschema:"How many at once; default 4, at most 64"`
}

func (in swarmInput) perform(ctx context.Context, s *Server, c *call) error {
	setup, err := c.project.Setup()
	if err != nil {
		return err
	}
	definition, err := in.workflow(setup.Commands["test"] != "")
	if err != nil {
		return err
	}
	run, err := s.Commands.Start(ctx, driver.Order{Name: swarmName, Definition: definition})
	if err != nil {
		return err
	}
	return s.describe(ctx, c, run)
}

// workflow goes through the parser, so that it is held to the rules and defaults of any file.
func (in swarmInput) workflow(tested bool) (*workflow.Workflow, error) {
	blank := func(text string) bool { return strings.TrimSpace(text) == "" }
	if len(in.Tasks) == 0 || slices.ContainsFunc(in.Tasks, blank) || blank(in.Check) {
		return nil, errors.New("give at least one task and a check, none of them blank. Nothing was done")
	}
	// As variables the texts stay as they are, braces and all.
	vars, items := map[string]string{"check": in.Check}, []string{}
	for i, task := range in.Tasks {
		name := fmt.Sprint("task", i+1)
		vars[name], items = task, append(items, "{{vars."+name+"}}")
	}
	step := map[string]any{"id": "task", "for_each": items, "do": "{{item}}", "check": "{{vars.check}}", "max_parallel": cmp.Or(in.MaxParallel, defaultAtOnce)}
	if tested {
		step["verify"] = []any{map[string]string{"use": "test"}}
	}
	source, err := json.Marshal(map[string]any{"description": "Tasks side by side", "vars": vars, "steps": []any{step}})
	if err != nil {
		return nil, err
	}
	definition, err := workflow.Parse(swarmName, source)
	if mistakes, found := errors.AsType[workflow.Diagnostics](err); found {
		return nil, fmt.Errorf("%s. Nothing was done", mistakes[0].Message)
	}
	return definition, err
}
