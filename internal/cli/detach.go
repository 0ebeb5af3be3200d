package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
)

// A detached run is driven by a second process. That one starts the run itself,
// so the run is never without an owner, and tells the first how the start went.

const detachedCommandName = "__detached"

// errand is a run to start or to resume.
type errand struct {
	Order  *driver.Order
	Answer *driver.Answer
	// Relay has the second process hand the errand to a third, and exit. The run is then no
	// descendant of a long-lived caller, so it neither waits to be reaped nor is killed with its tree.
	Relay bool
}

type receipt struct {
	Run   string
	Error string
	Usage bool
}

func receiptOf(run string, err error) receipt {
	if err != nil {
		return receipt{Error: err.Error(), Usage: codeOf(err) == exitUsage}
	}
	return receipt{Run: run}
}

func (e errand) begin(ctx context.Context, project *driver.Project) (*driver.Run, error) {
	if e.Order != nil {
		run, err := project.Start(ctx, *e.Order)
		if errors.Is(err, driver.ErrTreeBusy) {
			err = fmt.Errorf("%w\n  Run both:  add --worktree, for a branch and a folder of this run's own", err)
		}
		return run, err
	}
	project, err := project.Of(ctx, e.Answer.Seen.Start.Run)
	if err != nil {
		return nil, err
	}
	return project.Resume(ctx, *e.Answer)
}

// spawn returns the id of the run, once another process has begun it.
func (a *app) spawn(ctx context.Context, e errand) (string, error) {
	self, err := os.Executable()
	request, encodeErr := json.Marshal(e)
	if err = errors.Join(err, encodeErr); err != nil {
		return "", err
	}
	cmd := exec.Command(self, detachedCommandName)
	cmd.Env, cmd.Stdin, cmd.SysProcAttr = a.Env, bytes.NewReader(request), ownSession()
	replies, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	// Ctrl-C before the run has started takes it back.
	interrupt := context.AfterFunc(ctx, func() { _ = cmd.Process.Signal(os.Interrupt) })
	var got receipt
	err = json.NewDecoder(replies).Decode(&got)
	interrupt()
	if e.Relay {
		_ = cmd.Wait() // The receipt has said how it went.
	}
	switch {
	case err != nil:
		return "", fmt.Errorf("the background process ended before it started the run (%w). Try without --detach", err)
	case got.Usage:
		return "", driver.Usagef("%s", got.Error)
	case got.Error != "":
		return "", errors.New(got.Error)
	}
	return got.Run, nil
}

func (a *app) detach(ctx context.Context, e errand, opts driveOptions) error {
	id, err := a.spawn(ctx, e)
	if err != nil {
		return err
	}
	return a.showDetached(ctx, id, opts)
}

func (a *app) showDetached(ctx context.Context, id string, opts driveOptions) error {
	project, state, err := a.findRun(ctx, id)
	if err != nil {
		return err
	}
	if opts.json {
		return a.printJSON(artifacts.StatusOf(state))
	}
	a.out.Line(console.Plain, "Run %s goes on in the background.", id)
	advise(a.out, project, state)
	return nil
}

func (a *app) detachedCommand() *cobra.Command {
	return &cobra.Command{
		Use:    detachedCommandName,
		Hidden: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			var e errand
			if err := json.NewDecoder(a.In).Decode(&e); err != nil {
				return a.printJSON(receiptOf("", err))
			}
			if e.Relay {
				e.Relay = false
				return a.printJSON(receiptOf(a.spawn(ctx, e)))
			}
			run, err := a.beginErrand(ctx, e)
			if err != nil {
				return a.printJSON(receiptOf("", err))
			}
			// The run goes on whether or not anyone is still listening.
			_ = a.printJSON(receipt{Run: run.ID()})
			output := io.Discard
			if log, err := os.OpenFile(run.Project().OutputFile(run.ID()), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600); err == nil {
				output = log // It stays open for the error that may end this process.
			}
			a.Out, a.out = output, console.NewScreen(output, a.Env.Get)
			a.err = a.out
			return a.drive(ctx, run, driveOptions{})
		},
	}
}

func (a *app) beginErrand(ctx context.Context, e errand) (*driver.Run, error) {
	project, err := a.project(ctx)
	if err != nil {
		return nil, err
	}
	return e.begin(ctx, project)
}
