package cli

import (
	"context"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/workflow"
)

type startOptions struct {
	driveOptions
	taskFile             string
	set                  []string
	commit, pr, worktree bool
	dryRun               bool
}

func (a *app) startCommand() *cobra.Command {
	var opts startOptions
	cmd := &cobra.Command{
		Use:   "start WORKFLOW [TASK...]",
		Short: "Run a workflow",
		Long: `Run a workflow in the foreground. WORKFLOW is a name from "ralphflow list", or a file.
Exits 0 when it completes, 3 when it pauses, 4 when cancelled and 130 when interrupted.`,
		Example: `  ralphflow start tdd "add a slug function"
  ralphflow start loop --task-file task.md --test "make check"
  ralphflow start tdd "add a slug function" --runner claude --check-runner codex`,
		ValidArgsFunction: a.completeFirst(workflowNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return a.start(ctx, opts, args)
		},
	}
	opts.addFlags(cmd)
	a.completeRunners(cmd)
	cmd.Flags().StringVar(&opts.taskFile, "task-file", "", "read the task from `FILE`, or from standard input for -")
	cmd.Flags().StringArrayVar(&opts.set, "set", nil, "set one of the workflow's vars, as `NAME=VALUE`")
	cmd.Flags().BoolVar(&opts.commit, "commit", false, "commit the run's own changes after each step that passes")
	cmd.Flags().BoolVar(&opts.pr, "pr", false, "commit, and at the end push and open a draft pull request with gh")
	cmd.Flags().BoolVar(&opts.worktree, "worktree", false, "work on a branch and in a folder of the run's own, starting from HEAD")
	cmd.Flags().BoolVar(&opts.dryRun, "dry-run", false, "show the plan, the limits and the first prompt, and do nothing")
	return cmd
}

func (a *app) start(ctx context.Context, opts startOptions, args []string) error {
	project, err := a.project(ctx)
	if err != nil {
		return err
	}
	order, err := a.takeOrder(ctx, project, opts, args)
	if err != nil {
		return err
	}
	if setup, err := project.Setup(); err == nil && a.mayAsk(opts.driveOptions) {
		_, problems := setup.Settings(order.Definition, order.Choices)
		if len(problems) == 1 && errors.Is(problems[0], driver.ErrNoTestCommand) {
			a.out.Line(console.Plain, "This workflow runs the project's tests, and no test command was found.\nNext time you can pass --test.")
			if order.Test, err = a.ask(ctx, "Test command:"); err != nil {
				return err
			}
		}
	}
	if opts.dryRun {
		return a.dryRun(ctx, project, order, opts.json)
	}
	return a.carryOut(ctx, project, errand{Order: &order}, opts.driveOptions)
}

func (a *app) takeOrder(ctx context.Context, project *driver.Project, opts startOptions, args []string) (order driver.Order, err error) {
	order = driver.Order{Choices: opts.Choices, Vars: map[string]string{}, Commit: opts.commit, PR: opts.pr, Worktree: opts.worktree}
	for _, pair := range opts.set {
		name, value, found := strings.Cut(pair, "=")
		if !found {
			return order, driver.Usagef("--set %s has no value. Write --set %[1]s=VALUE", pair)
		}
		order.Vars[name] = value
	}
	if len(args) == 0 {
		name, err := a.chooseWorkflow(ctx, project, opts.driveOptions)
		if err != nil {
			return order, err
		}
		args = []string{name}
	}
	if order.Name, order.Definition, err = loadWorkflow(project, args[0]); err != nil {
		return order, err
	}
	order.Task = strings.Join(args[1:], " ")
	switch {
	case opts.taskFile != "" && order.Task != "":
		err = driver.Usagef("the task is given both as words and by --task-file. Keep one")
	case opts.taskFile != "":
		order.Task, err = a.readTask(opts.taskFile)
	case strings.TrimSpace(order.Task) == "" && order.Definition.NeedsTask && a.mayAsk(opts.driveOptions):
		order.Task, err = a.ask(ctx, "Task:")
	}
	return order, err
}

func loadWorkflow(project *driver.Project, nameOrPath string) (string, *workflow.Workflow, error) {
	source, err := project.Library().Find(nameOrPath)
	if err != nil {
		return "", nil, driver.Usagef("%w", err)
	}
	definition, err := project.Library().Load(shorten(source))
	if err != nil {
		err = driver.Usagef("%w", err)
	}
	return source.Name, definition, err
}

func shorten(source workflow.Source) workflow.Source {
	if !source.Builtin {
		source.File = relative(source.File)
	}
	return source
}

func (a *app) chooseWorkflow(ctx context.Context, project *driver.Project, opts driveOptions) (string, error) {
	if !a.mayAsk(opts) {
		return "", driver.Usagef(`name a workflow, as in: ralphflow start tdd "your task". See them all: ralphflow list`)
	}
	entries, err := listWorkflows(project)
	if err != nil {
		return "", err
	}
	var rows [][]string
	for i, entry := range entries {
		rows = append(rows, []string{strconv.Itoa(i + 1), entry.Name, entry.summary()})
	}
	a.out.Table(rows)
	for {
		answer, err := a.ask(ctx, "Workflow (number or name):")
		if err != nil {
			return "", err
		}
		if i := slices.IndexFunc(rows, func(row []string) bool { return slices.Contains(row[:2], answer) }); i >= 0 {
			return entries[i].Name, nil
		}
	}
}

// ask ends the command as interrupted if the person gives no answer.
func (a *app) ask(ctx context.Context, question string) (string, error) {
	answer, err := a.out.Ask(ctx, a.answers, question)
	if err != nil {
		return "", exitCode(exitInterrupted)
	}
	return answer, nil
}

func (a *app) readTask(path string) (string, error) {
	in := a.In
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", driver.Usagef("--task-file: %w. Name a text file, or - for standard input", err)
		}
		defer file.Close()
		in = file
	}
	task, err := driver.ReadText(in, driver.MaxTask+1)
	if err != nil {
		err = driver.Usagef("--task-file: %w. Name a text file, or - for standard input", err)
	}
	return task, err
}
