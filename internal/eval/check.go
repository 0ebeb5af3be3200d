package eval

import (
	"context"
	"fmt"
	"strings"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/proc"
)

const (
	// The shell's exit codes for a program that it cannot run, and cannot find.
	notExecutable, notFound = 126, 127
	keptOutput              = 2000
)

// Check proves a task sound with no model: its starting files pass their own
// tests and fail the hidden ones, and its solution passes both.
func (l *Lab) Check(ctx context.Context, task Task) error {
	if !task.Impossible && len(task.Solution) == 0 {
		return fmt.Errorf("%s has no solution to show that it can be solved. Add the files that change to its folder solution", task.Name)
	}
	err := withFiles(func(dir string) error { return l.checkOwnTests(ctx, task, dir, "starting files fail") }, task.Start)
	if err != nil || task.Impossible {
		return err
	}
	if err := l.checkUnsolved(ctx, task); err != nil {
		return err
	}
	return withFiles(func(dir string) error {
		if err := l.checkSolved(ctx, task, dir); err != nil {
			return err
		}
		return l.checkOwnTests(ctx, task, dir, "solution fails")
	}, task.Start, task.Solution)
}

// vet finds, before a model is paid, what would give every contender the same grade.
func (l *Lab) vet(ctx context.Context, task Task) error {
	if task.Impossible {
		return nil
	}
	if err := l.checkUnsolved(ctx, task); err != nil || len(task.Solution) == 0 {
		return err
	}
	return withFiles(func(dir string) error { return l.checkSolved(ctx, task, dir) }, task.Start, task.Solution)
}

func (l *Lab) checkOwnTests(ctx context.Context, task Task, dir, whatFails string) error {
	result, err := l.run(ctx, proc.Command{Script: task.Test, Dir: dir, Timeout: task.Timeout})
	if err == nil && result.ExitCode != 0 {
		err = fmt.Errorf("%s: the %s the task's test command:\n%s", task.Name, whatFails, ending(result))
	}
	return err
}

func (l *Lab) checkUnsolved(ctx context.Context, task Task) error {
	return withFiles(func(dir string) error {
		g, err := l.grade(ctx, task, dir)
		switch {
		case err != nil:
			return err
		case g.failure == "":
			return fmt.Errorf("%s: the starting files pass the hidden tests, so doing nothing would solve it. Add a test that they fail", task.Name)
		case g.ExitCode == notFound || g.ExitCode == notExecutable:
			return fmt.Errorf("%s cannot be graded here. Install what it needs, or choose other tasks with --task:\n%s", task.Name, ending(g.Result))
		}
		return nil
	}, task.Start)
}

func (l *Lab) checkSolved(ctx context.Context, task Task, dir string) error {
	g, err := l.grade(ctx, task, dir)
	if err == nil && g.failure != "" {
		err = fmt.Errorf("%s: with its own solution, %s. Mend the task, or the tools that it needs:\n%s", task.Name, g.failure, ending(g.Result))
	}
	return err
}

func ending(result proc.Result) string {
	return clip.Middle(strings.TrimSpace(result.Output), keptOutput)
}
