package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/demo"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/workflow"
)

func (a *app) demoCommand() *cobra.Command {
	var model string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch tdd run on a small example project",
		Long: `Copy a small Go project to a temporary folder and run tdd there. The model's replies
are scripted unless --model names a real one; everything else is real.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return a.demo(ctx, model)
		},
	}
	cmd.Flags().StringVar(&model, "model", "", "use a real `MODEL` in place of the script")
	return cmd
}

func (a *app) demo(ctx context.Context, model string) error {
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("the demo's project is in Go, and go is not on PATH. Install it from https://go.dev/dl and try again")
	}
	dir, err := os.MkdirTemp("", "ralphflow-demo-")
	if err != nil {
		return err
	}
	project, run, err := a.startDemo(ctx, dir, model)
	if err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	a.out.Line(console.Plain, "Running tdd on an example project in %s", project.Root)
	if model == "" {
		a.out.Line(console.Yellow, "The model's replies are scripted, and no key is used. The bridge, the tools and the tests are real.")
	}
	a.out.Line(console.Plain, "")
	if err := a.drive(ctx, run, driveOptions{}); err != nil {
		a.out.Line(console.Plain, "Those commands work in the demo's folder: cd %s", project.Root)
		return err
	}
	a.out.Line(console.Plain, "\n"+`Now try your own project: ralphflow start tdd "your task"`)
	return nil
}

func (a *app) startDemo(ctx context.Context, dir, model string) (*driver.Project, *driver.Run, error) {
	order := driver.Order{Name: "tdd", Task: demo.Task, Choices: driver.Choices{Model: model, Test: "go test ./..."}}
	if err := demo.WriteProject(ctx, dir, a.Env, model == ""); err != nil {
		return nil, nil, err
	}
	project, err := driver.Open(ctx, dir, a.Env)
	if err != nil {
		return nil, nil, err
	}
	if model == "" {
		project.HTTPClient, order.Model, order.CheckModel = demo.Client(), demo.Model, demo.Model
	}
	// The script fits the built-in tdd, not one of the user's by that name.
	source, err := workflow.Library{}.Find(order.Name)
	if err != nil {
		return nil, nil, err
	}
	if order.Definition, err = (workflow.Library{}).Load(source); err != nil {
		return nil, nil, err
	}
	run, err := project.Start(ctx, order)
	return project, run, err
}
