package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/driver"
)

// maxWait is in seconds, and under the shortest of the hosts' timeouts, which is 60.
const maxWait = 50

// No tool takes a test command or a budget: an agent could pass a step or lift a limit with them.

type startInput struct {
	Workflow string            `json:"workflow" jsonschema:"A name from ralphflow_list, or a file"`
	Task     string            `json:"task,omitempty" jsonschema:"What is to be done, complete in itself"`
	Vars     map[string]string `json:"vars,omitempty" jsonschema:"Values for the workflow's vars"`
	Model    string            `json:"model,omitempty" jsonschema:"Only if the user names one"`
	Runner   string            `json:"runner,omitempty" jsonschema:"Only if the user names one"`
	Worktree bool              `json:"worktree,omitempty" jsonschema:"Work on a branch and in a folder of the run's own"`
}

func (in startInput) perform(ctx context.Context, s *Server, c *call) error {
	order := driver.Order{Name: in.Workflow, Task: in.Task, Vars: in.Vars, Worktree: in.Worktree, Choices: c.choices}
	order.Model, order.Runner = cmp.Or(order.Model, in.Model), cmp.Or(order.Runner, in.Runner)
	run, err := s.Commands.Start(ctx, order)
	if err != nil {
		return err
	}
	return s.describe(ctx, c, run)
}

type statusInput struct {
	Run          string `json:"run,omitempty" jsonschema:"Id or prefix; default: the newest run"`
	WaitSeconds  int    `json:"wait_seconds,omitempty" jsonschema:"Wait up to this long, at most 50, for a running run to change step, phase or status"`
	UntilStopped bool   `json:"until_stopped,omitempty" jsonschema:"End the wait only when the run pauses or ends"`
}

func (in statusInput) perform(ctx context.Context, s *Server, c *call) error {
	project, state, err := s.Commands.Find(ctx, in.Run)
	if err != nil {
		return err
	}
	if in.UntilStopped {
		in.WaitSeconds = cmp.Or(in.WaitSeconds, maxWait)
	}
	if seen := state; in.WaitSeconds > 0 && seen.Status == engine.Running {
		waiting, stop := context.WithTimeout(ctx, time.Duration(min(in.WaitSeconds, maxWait))*time.Second)
		defer stop()
		defer context.AfterFunc(s.leaving, stop)()
		state, err = project.Await(waiting, seen.Start.Run, func(now engine.State) bool { return !in.UntilStopped && driver.Moved(seen, now) })
	}
	if err == nil {
		s.show(ctx, c, project, state)
	}
	return err
}

type continueInput struct {
	target
	Reject string `json:"reject,omitempty" jsonschema:"At a gate: what the user wants changed. Sends the step back"`
}

func (in continueInput) perform(ctx context.Context, s *Server, c *call) error {
	if _, given := fieldsOf(c.arguments)["reject"].(string); given && strings.TrimSpace(in.Reject) == "" {
		return errors.New(`"reject" needs a reason for the agent. To approve or resume, leave it out`)
	}
	seen := c.request.Run
	if seen.Status == engine.Running && driver.Hosted(seen) {
		return s.describe(ctx, c, seen.Start.Run)
	}
	run, err := s.Commands.Continue(ctx, in.Run, driver.Answer{Seen: seen, Reject: in.Reject, Choices: c.choices})
	if err != nil {
		return err
	}
	return s.describe(ctx, c, run)
}

// target is the run that a call changes.
type target struct {
	Run string `json:"run,omitempty" jsonschema:"Id or prefix; default: the only unfinished run"`
}

func (t target) send(ctx context.Context, s *Server, c *call, command driver.Command) error {
	run, err := s.Commands.Send(ctx, &c.text, t.Run, command)
	if err != nil {
		return err
	}
	return s.describe(ctx, c, run)
}

type cancelInput struct{ target }

func (in cancelInput) perform(ctx context.Context, s *Server, c *call) error {
	return in.send(ctx, s, c, driver.Command{Type: engine.WorkflowCancelled})
}

type steerInput struct {
	Note string `json:"note"`
	target
}

func (in steerInput) perform(ctx context.Context, s *Server, c *call) error {
	return in.send(ctx, s, c, driver.Command{Type: engine.Steer, Text: in.Note})
}

type resetInput struct{ target }

func (in resetInput) perform(ctx context.Context, s *Server, c *call) error {
	return in.send(ctx, s, c, driver.Command{Type: engine.StepReset})
}

type rewindInput struct {
	Step      string `json:"step" jsonschema:"An id, or a path such as build/test"`
	Reason    string `json:"reason" jsonschema:"What went wrong, for the agent and the report"`
	KeepFiles bool   `json:"keep_files,omitempty" jsonschema:"Leave the files as they are"`
	target
}

func (in rewindInput) perform(ctx context.Context, s *Server, c *call) error {
	return in.send(ctx, s, c, driver.Command{Type: engine.Rewind, Step: in.Step, Text: in.Reason, KeepFiles: in.KeepFiles})
}

type listInput struct{}

func (listInput) perform(ctx context.Context, s *Server, c *call) (err error) {
	c.structured, err = s.Commands.List(ctx, &c.text)
	return err
}

type doctorInput struct {
	Workflows []string `json:"workflows,omitempty" jsonschema:"Names or files; default: all"`
}

func (in doctorInput) perform(ctx context.Context, s *Server, c *call) error {
	return s.Commands.Doctor(ctx, &c.text, in.Workflows)
}

// describe ends a result with where a run is now.
func (s *Server) describe(ctx context.Context, c *call, run string) error {
	c.run = run
	project, state, err := s.Commands.Find(ctx, run)
	if err == nil {
		s.show(ctx, c, project, state)
	}
	return err
}

func (s *Server) show(ctx context.Context, c *call, project *driver.Project, state engine.State) {
	c.run, c.structured = state.Start.Run, s.Commands.Status(ctx, &c.text, project, state)
	c.text.WriteString(advice(project, state))
}

// advice is what a model should do next.
func advice(project *driver.Project, state engine.State) string {
	switch {
	case state.Status.Finished():
		return "Report: " + filepath.Join(project.Runs.Copy, state.Start.Run, "report.md")
	case state.Status == engine.Running && driver.Hosted(state):
		return "The conversation that started it does the work. If that is this one, do not wait for the run: " +
			"finish the step if you have been given one, and otherwise end your turn now, with no more tools. Its next message will come."
	case state.Status == engine.Running:
		return "It goes on by itself. To follow it, call ralphflow_status with wait_seconds."
	case state.Status == engine.Interrupted:
		return "ralphflow_continue resumes it."
	case state.Hold.Reason == engine.PauseGate:
		return "Show this to the user and stop. Only they can approve it or ask for changes."
	case state.Hold.Flag != "":
		return fmt.Sprintf("Tell the user. Only they can raise the limit, with: %s", state.Next())
	}
	return "Tell the user why. Once that is dealt with, ralphflow_continue goes on; ralphflow_steer gives the agent a note first."
}
