package cli

import (
	"cmp"
	"context"
	"io"

	"github.com/ralphflow/ralphflow/internal/console"
)

// suiteCheck is what eval --check has found.
type suiteCheck struct {
	verdict
	Contenders []contenderCheck `json:"contenders"`
	Tasks      []taskCheck      `json:"tasks"`
}

type contenderCheck struct {
	Name string `json:"name"`
	verdict
}

type taskCheck struct {
	Name       string `json:"name"`
	Impossible bool   `json:"impossible"`
	verdict
}

func (a *app) checkSuite(ctx context.Context, dir string, opts evalOptions) error {
	found := suiteCheck{Contenders: []contenderCheck{}, Tasks: []taskCheck{}}
	if !opts.json {
		return a.examineSuite(ctx, dir, opts, a.out, &found)
	}
	err := a.examineSuite(ctx, dir, opts, console.NewScreen(io.Discard, a.Env.Get), &found)
	found.verdict = verdictOf(err)
	return cmp.Or(a.printJSON(found), err)
}

func (a *app) examineSuite(ctx context.Context, dir string, opts evalOptions, screen *console.Screen, found *suiteCheck) (failed error) {
	suite, lab, err := a.openSuite(ctx, dir, opts)
	if err != nil {
		return err
	}
	defer lab.Close()
	for _, contender := range suite.Contenders {
		err := suite.CheckWorkflow(contender)
		found.Contenders = append(found.Contenders, contenderCheck{contender.Name, verdictOf(err)})
		if err != nil {
			screen.Line(console.Red, "✗ contender %s: %s", contender.Name, err)
			failed = exitCode(exitUsage)
		} else {
			screen.Line(console.Green, "✓ contender %s has a valid workflow", contender.Name)
		}
	}
	for _, task := range suite.Tasks {
		err := lab.Check(ctx, task)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			screen.Line(console.Red, "✗ %s", err)
			failed = exitCode(exitUsage)
		case task.Impossible:
			screen.Line(console.Green, "✓ %s is declared impossible, and its own tests pass", task.Name)
		default:
			screen.Line(console.Green, "✓ %s is sound", task.Name)
		}
		found.Tasks = append(found.Tasks, taskCheck{task.Name, task.Impossible, verdictOf(err)})
	}
	return failed
}
