package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/host"
)

func (a *app) mayAsk(opts driveOptions) bool {
	return a.interactive() && !opts.json && host.Enclosing(a.Env) == "" // An agent can have a terminal too.
}

// carryOut starts or resumes a run, here or in the background.
func (a *app) carryOut(ctx context.Context, project *driver.Project, e errand, opts driveOptions) error {
	switch {
	case opts.detach && a.Cluster == nil:
		return a.detach(ctx, e, opts)
	case opts.detach && e.Order != nil && e.Order.PR:
		return driver.Usagef("the pull request is opened from here when the run ends, so --pr cannot go with --detach. Open one yourself from the run's branch")
	}
	run, err := a.begin(ctx, project, e)
	if err != nil {
		return err
	}
	if opts.detach {
		return a.showDetached(ctx, run.ID(), opts)
	}
	return a.drive(ctx, run, opts)
}

// underWay is a run that has been started or resumed, here or on a cluster.
type underWay interface {
	ID() string
	Project() *driver.Project
	Drive(context.Context, driver.Observer) (engine.State, error)
}

func (a *app) begin(ctx context.Context, project *driver.Project, e errand) (underWay, error) {
	switch {
	case a.Cluster == nil:
		return e.begin(ctx, project)
	case e.Answer != nil && !e.Answer.Seen.Start.Cluster:
		return nil, driver.Usagef("run %s is not on a cluster. Use: ralphflow continue %[1]s", e.Answer.Seen.Start.Run)
	}
	return a.submit(ctx, project, e)
}

// drive shows a run until it stops, and past each gate that a person opens.
func (a *app) drive(ctx context.Context, run underWay, opts driveOptions) error {
	project := run.Project()
	screen := a.out
	if opts.json {
		screen = a.err
	}
	herald := &herald{screen: screen}
	defer herald.warn(true)
	for {
		herald.warn(false)
		live := screen.Live()
		state, err := run.Drive(ctx, live)
		live.Close()
		herald.announce(ctx, project, state)
		if err != nil && state.Status.Finished() {
			return fmt.Errorf("run %s is %s, but its files could not all be written: %w", state.Start.Run, state.Status, err)
		} else if err != nil {
			return fmt.Errorf("%w\nNothing that was recorded is lost. Put that right, then: %s continue %s", err, state.Start.Program(), run.ID())
		}
		screen.Line(console.Plain, "")
		showStatus(ctx, screen, project, state)
		answer, answered := driver.Answer{}, false
		if state.Status == engine.Paused && state.Hold.Reason == engine.PauseGate && a.mayAsk(opts) {
			answer, answered = a.askAtGate(ctx, state)
		}
		if !answered {
			advise(screen, project, state)
			return cmp.Or(propose(ctx, screen, project, state), a.finish(state, opts))
		}
		if run, err = a.begin(ctx, project, errand{Answer: &answer}); err != nil {
			return err
		}
	}
}

func (a *app) askAtGate(ctx context.Context, state engine.State) (answer driver.Answer, answered bool) {
	answer.Seen = state
	// A key pressed while the run worked must approve nothing.
	if console.DiscardTypeAhead(a.In.(*os.File), a.answers) != nil {
		return answer, false
	}
	for {
		choice, err := a.ask(ctx, "[a]pprove, [r]equest changes or [l]eave?")
		if err != nil {
			return answer, false
		}
		switch strings.ToLower(choice) {
		case "a", "approve":
			return answer, true
		case "r", "request", "request changes":
			answer.Reject, err = a.ask(ctx, "What should change?")
			return answer, err == nil
		case "l", "leave":
			return answer, false
		}
		a.out.Line(console.Yellow, "Type a, r or l.")
	}
}

// propose opens the pull request of a completed run that asked for one.
func propose(ctx context.Context, screen *console.Screen, project *driver.Project, state engine.State) error {
	if !state.Start.PR || state.Status != engine.Completed {
		return nil
	}
	url, err := project.OpenPR(ctx, state)
	if err == nil {
		screen.Line(console.Green, "Draft pull request: %s", url)
		screen.Line(console.Plain, "For `ralphflow verify` in CI, commit and push .ralph-flow/runs/%s too.", state.Start.Run)
	}
	return err
}

func (a *app) finish(state engine.State, opts driveOptions) error {
	if opts.json {
		if err := a.printJSON(artifacts.StatusOf(state)); err != nil {
			return err
		}
	}
	return map[engine.Status]error{
		engine.Paused: exitCode(exitPaused), engine.Cancelled: exitCode(exitCancelled), engine.Interrupted: exitCode(exitInterrupted),
		engine.Running: exitCode(exitInterrupted), // Only the watching of a run on a cluster was.
	}[state.Status]
}

// advise says where a run's work is, and what to type next.
func advise(screen *console.Screen, project *driver.Project, state engine.State) {
	showWorktree(screen, project, state)
	if state.Start.Cluster {
		showBranch(screen, project, state)
	}
	if folder := state.Focus().Branch.Folder; folder != "" && !state.Status.Finished() && !state.Start.Cluster {
		screen.Line(console.Plain, "The branch's files are in %s", project.BranchFolder(state.Start.Run, folder))
	}
	if output := project.OutputFile(state.Start.Run); state.Status == engine.Interrupted || state.Start.PR {
		if _, err := os.Stat(output); err == nil {
			screen.Line(console.Plain, "What it printed in the background: %s", relative(output))
		}
	}
	screen.Advise(state, relative(filepath.Join(project.Runs.Copy, state.Start.Run, "report.md")))
}

func showWorktree(screen *console.Screen, project *driver.Project, state engine.State) {
	if project.Worktree() {
		screen.Line(console.Plain, "Its work is in %s, on branch %s.", project.Root, driver.BranchName(state.Start.Run))
	}
}

// relative shortens a path that is in or near the current folder.
func relative(path string) string {
	dir, _ := os.Getwd()
	if short, err := filepath.Rel(dir, path); err == nil && len(short) < len(path) {
		return short
	}
	return path
}
