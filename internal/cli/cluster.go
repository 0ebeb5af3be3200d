package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/host"
	"github.com/ralphflow/ralphflow/internal/lazy"
)

// Cluster drives runs on other machines. Only ralphflow-cluster links one in.
// Except for Glance, a method that returns nil has left the run's files in the project up to date, or has warned.
type Cluster interface {
	// Configure comes first. It gets the flags of all commands, of start and of worker.
	Configure(env driver.Env, say func(format string, args ...any), all, start, worker *pflag.FlagSet)
	Start(ctx context.Context, project *driver.Project, order driver.Order) (run string, err error)
	Resume(ctx context.Context, project *driver.Project, answer driver.Answer) error
	Send(ctx context.Context, project *driver.Project, run string, command driver.Command) error
	Sync(ctx context.Context, project *driver.Project, run string) error
	// Glance is what is needed to find a run that is to be sent a command. It and Send may return driver.ErrBehind.
	Glance(ctx context.Context, project *driver.Project, run string) error
	// Follow syncs until the run stops, and tells what its workers are doing.
	Follow(ctx context.Context, project *driver.Project, run string, tell func(agent.Activity)) error
	Work(ctx context.Context) error
}

// addClusterCommands turns the root into that of ralphflow-cluster.
func (a *app) addClusterCommands(root *cobra.Command) {
	root.Use, root.Short = "ralphflow-cluster", "Run ralphflow's workflows on many machines, through Temporal"
	root.Example = `  ralphflow-cluster worker --temporal temporal.example:7233
  ralphflow-cluster start tdd "add a slug function" --temporal temporal.example:7233`
	start, worker := a.startCommand(), &cobra.Command{
		Use:   "worker",
		Short: "Perform the tasks of any run on the task queue",
		Long: `Perform tasks until stopped, with this machine's providers, keys and agents.
A worker runs whatever is submitted to its task queue.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return a.Cluster.Work(ctx)
		},
	}
	a.Cluster.Configure(a.Env, func(format string, args ...any) { a.err.Line(console.Plain, format, args...) }, root.PersistentFlags(), start.Flags(), worker.Flags())
	root.AddCommand(
		start, a.statusCommand(), a.continueCommand(), a.cancelCommand(), a.steerCommand(), a.resetCommand(), a.rewindCommand(),
		a.logsCommand(), a.diffCommand(),
	)
	for _, cmd := range root.Commands() {
		cmd.Example = strings.ReplaceAll(cmd.Example, "ralphflow ", "ralphflow-cluster ")
	}
	root.AddCommand(worker)
}

var wholeRunID = lazy.Regexp(`^\d{8}-\d{6}-\w{4}$`)

// catchUp syncs the runs on a cluster that a prefix could name. A whole id may be that of a run from another clone.
func (a *app) catchUp(ctx context.Context, project *driver.Project, prefix string, sync func(context.Context, *driver.Project, string) error) (err error) {
	a.caughtUp = true
	runs, err := project.Runs.Match(prefix)
	if len(runs) == 0 && wholeRunID().MatchString(prefix) {
		return sync(ctx, project, prefix)
	}
	for i, run := range runs {
		if _, finished := project.Runs.Finished(run); finished && (i > 0 || !project.Mirror(run).InArrears()) {
			continue
		}
		if state, _ := project.Runs.State(run); state.Start.Cluster { // Reading it again reports what is wrong with it.
			// An older run that is out of reach must not block the commands for the others.
			if syncErr := sync(ctx, project, run); i == 0 {
				err = syncErr
			}
			if err != nil {
				return fmt.Errorf("%w\nWhere the run was last seen: ralphflow status %s", err, run)
			}
		}
	}
	return err
}

// hasten prepares for a cancel or a steer, which must reach a run whether or not its remote can be reached.
// If nothing of the run can be had here, it sends the command itself, and then always returns an error: ErrBehind if that worked.
func (a *app) hasten(ctx context.Context, prefix string, command driver.Command) error {
	project, err := a.project(ctx)
	if err != nil {
		return err
	}
	behind := false
	err = a.catchUp(ctx, project, prefix, func(ctx context.Context, project *driver.Project, run string) error {
		err := a.Cluster.Glance(ctx, project, run)
		if behind = errors.Is(err, driver.ErrBehind); behind {
			return nil
		}
		return err
	})
	// Whether a host's agent may give a command depends on the run's state.
	if known, _ := project.Runs.Match(prefix); err != nil || !behind || len(known) > 0 || host.Enclosing(a.Env) != "" {
		return err
	}
	if err := cmp.Or(command.Check(), project.RefuseInsider(prefix)); err != nil {
		return err
	}
	return cmp.Or(a.Cluster.Send(ctx, project, prefix, command), driver.ErrBehind)
}

// followCluster is for the commands that show no live activity. They still say what workers are waiting for.
func (a *app) followCluster(ctx context.Context, project *driver.Project, run string) error {
	return a.Cluster.Follow(ctx, project, run, func(activity agent.Activity) {
		if activity.Kind == agent.Waiting {
			a.err.Line(console.Yellow, "  ! %s", activity.Text)
		}
	})
}

// showBranch says where the commits of a run on a cluster are.
func showBranch(screen *console.Screen, project *driver.Project, state engine.State) {
	mirror, branch := project.Mirror(state.Start.Run), driver.BranchName(state.Start.Run)
	switch trouble, completed := mirror.BranchTrouble(), state.Status == engine.Completed; {
	case trouble != "" || completed && mirror.InArrears():
		screen.Line(console.Yellow, "Its work is not here yet, but on branch %s of the remote %s.", branch, mirror.Whereabouts.Remote)
		warnOf(screen, trouble)
		screen.Line(console.Plain, "To fetch it again: ralphflow-cluster status %s", state.Start.Run)
	case completed:
		screen.Line(console.Plain, "Its work is on branch %s.", branch)
	}
}

// remoteRun is a run on a cluster, of which the events up to a Seq have been told.
type remoteRun struct {
	project *driver.Project
	cluster Cluster
	id      string
	told    int
}

func (r remoteRun) ID() string { return r.id }

func (r remoteRun) Project() *driver.Project { return r.project }

// Drive only watches. When ctx is done, the run goes on.
func (r remoteRun) Drive(ctx context.Context, observer driver.Observer) (engine.State, error) {
	r.project.Follow = func(ctx context.Context, project *driver.Project, run string) error {
		return r.cluster.Follow(ctx, project, run, observer.Activity)
	}
	var last engine.State
	err := r.project.ReadLog(ctx, r.id, true, func(e engine.Event, state engine.State) {
		if last = state; e.Seq > r.told {
			observer.Event(e, state)
		}
	})
	r.project.MarkShown(last)
	switch {
	case ctx.Err() != nil:
		return last, nil
	case err == nil && last.Status == engine.Interrupted:
		err = errors.New("the run has been stopped by a fault on a worker")
	}
	return last, err
}

// submit is errand.begin for a cluster.
func (a *app) submit(ctx context.Context, project *driver.Project, e errand) (run remoteRun, err error) {
	if run.project, run.cluster = project, a.Cluster; e.Order != nil {
		run.id, err = a.Cluster.Start(ctx, project, *e.Order)
		return run, err
	}
	now := e.Answer.Seen
	shown := project.Shown(now.Start.Run)
	run.id, run.told = now.Start.Run, now.Seq
	plain := e.Answer.Reject == "" && e.Answer.Choices == driver.Choices{}
	switch {
	// Whoever comes back to a run is shown its pause before they can answer it.
	case shown < now.Seq && (plain || now.Hold.Reason == engine.PauseGate):
		if run.told = shown; !plain {
			a.err.Line(console.Yellow, "The run has come to a gate that you have not seen, so your flags were not used. Look, then give the command again.")
		}
	case now.Status != engine.Running:
		err = a.Cluster.Resume(ctx, project, *e.Answer)
	case !plain:
		err = driver.Usagef("run %s is running, and takes no flags until it stops. To watch it, leave them out", run.id)
	}
	return run, err
}
