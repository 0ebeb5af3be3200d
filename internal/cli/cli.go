// Package cli is the command line: each command parses, calls the driver, and renders.
package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
)

// Exit codes, on which scripts depend.
const (
	exitError       = 1
	exitUsage       = 2
	exitPaused      = 3
	exitCancelled   = 4
	exitInterrupted = 130
)

// exitCode ends a command that has already said all that there is to say.
type exitCode int

func (e exitCode) Error() string { return fmt.Sprint("exit ", int(e)) }

// Process is what a command is given by the system.
type Process struct {
	In       io.Reader
	Out, Err io.Writer
	Env      driver.Env
	// Cluster is nil, except in ralphflow-cluster.
	Cluster Cluster
}

type app struct {
	Process
	out, err *console.Screen
	answers  *bufio.Reader
	// parsed is set once the command line has been understood.
	parsed bool
	// caughtUp is set once this command has asked the cluster for news of its runs.
	caughtUp bool
}

// Main runs a command line and returns its exit code.
func Main(args []string, process Process) int {
	a := &app{
		Process: process, answers: bufio.NewReader(process.In),
		out: console.NewScreen(process.Out, process.Env.Get), err: console.NewScreen(process.Err, process.Env.Get),
	}
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetOut(process.Out)
	root.SetErr(process.Err)
	refuseUnknownTopics(root)
	command, err := root.ExecuteContextC(context.Background())
	if err != nil && !a.parsed && command.Name() != hookCommandName {
		err = driver.Usagef("%w\nSee the usage: %s --help", err, command.CommandPath())
	}
	return a.report(err)
}

// Commands returns the tree of commands, to be described and not run. cluster may be nil.
func Commands(cluster Cluster) *cobra.Command {
	return (&app{Process: Process{Cluster: cluster}}).rootCommand()
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "ralphflow",
		Short: "Drive AI coding agents through workflows whose every step is checked",
		Example: `  ralphflow demo                              watch a run; needs no model
  ralphflow start tdd "add a slug function"   run a workflow in this project`,
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: a.understand,
	}
	root.SetVersionTemplate("ralphflow {{.Version}}\n")
	if a.Cluster != nil {
		a.addClusterCommands(root)
		return root
	}
	root.AddCommand(
		a.startCommand(), a.statusCommand(), a.continueCommand(), a.cancelCommand(),
		a.steerCommand(), a.resetCommand(), a.rewindCommand(),
		a.listCommand(), a.graphCommand(), a.logsCommand(), a.diffCommand(), a.verifyCommand(), a.testCommand(), a.replayCommand(), a.statsCommand(), a.agentsCommand(),
		a.uiCommand(), a.memoryCommand(), a.serveCommand(), a.mcpCommand(), a.hookCommand(), a.doctorCommand(), a.initCommand(), a.addCommand(), a.demoCommand(), a.evalCommand(), a.detachedCommand(),
	)
	return root
}

// refuseUnknownTopics makes a misspelling after help or completion a mistake, where cobra would exit 0.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Args = func(_ *cobra.Command, args []string) error {
				_, _, err := root.Find(args)
				return err
			}
		case "completion":
			// Only a command that can be run has its arguments checked.
			cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
		}
	}
}

func (a *app) understand(cmd *cobra.Command, _ []string) error {
	err := cmd.ValidateFlagGroups()
	a.parsed = err == nil
	return err
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func (a *app) report(err error) int {
	_, said := errors.AsType[exitCode](err)
	if diagnostics, ok := mistakesIn(err); ok {
		a.err.Line(console.Plain, "%s", diagnostics)
	} else if err != nil && !said && !errors.Is(err, context.Canceled) {
		a.err.Line(console.Plain, "ralphflow: %s", err)
	}
	return codeOf(err)
}

func codeOf(err error) int {
	if code, said := errors.AsType[exitCode](err); said || err == nil {
		return int(code)
	}
	if errors.Is(err, context.Canceled) {
		return exitInterrupted
	}
	if _, ok := errors.AsType[driver.UsageError](err); ok {
		return exitUsage
	}
	return exitError
}

// interruptible turns the first request to stop into a cancelled context, so
// that children are ended and the run is recorded. A second one kills.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	// A reader that goes away, such as head, must not take the run with it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(ctx, signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func (a *app) project(ctx context.Context) (*driver.Project, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	project, err := driver.Open(ctx, dir, a.Env)
	if err == nil && a.Cluster != nil {
		project.Follow = a.followCluster
	}
	return project, err
}

// interactive reports whether there is a person to ask.
func (a *app) interactive() bool { return console.IsTerminal(a.In) && console.IsTerminal(a.Out) }

func (a *app) printJSON(value any) error { return console.WriteJSON(a.Out, value) }

func firstOf(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}
