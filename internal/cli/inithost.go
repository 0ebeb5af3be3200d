package cli

import (
	"context"
	"fmt"
	"os/exec"
	"slices"

	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/install"
	"github.com/ralphflow/ralphflow/internal/notify"
)

// initHost sets the project up for a host, or undoes that.
func (a *app) initHost(ctx context.Context, request install.Request, dryRun bool) error {
	project, err := a.project(ctx)
	if err != nil {
		return err
	}
	if request.Root = project.Root; !request.Remove {
		if err := describeProject(project, &request); err != nil {
			return err
		}
	}
	plan, err := install.Prepare(request)
	if err != nil {
		return driver.Usagef("%w\nNothing was changed.", err)
	}
	if dryRun {
		verbs := map[install.Action]string{install.Create: "create", install.Update: "update", install.Remove: "remove"}
		for _, change := range plan.Changes {
			a.out.Line(console.Plain, "Would %s %s", verbs[change.Action], relative(change.Path))
		}
	} else {
		verbs := map[install.Action]string{install.Create: "Created", install.Update: "Updated", install.Remove: "Removed"}
		if err := plan.Apply(func(change install.Change) {
			a.out.Line(console.Green, "%s %s", verbs[change.Action], relative(change.Path))
		}); err != nil {
			return fmt.Errorf("%w\nOnce that is mended, the same command does the rest", err)
		}
	}
	if len(plan.Changes) == 0 {
		a.out.Line(console.Plain, "Nothing to change.")
	}
	for _, note := range plan.Notes {
		a.out.Line(console.Yellow, "! %s", note)
	}
	if _, err := exec.LookPath("ralphflow"); err != nil && !request.Remove {
		a.out.Line(console.Yellow, "! These files run ralphflow from PATH, and it is not there. Add its folder to PATH before you start %s", request.Host)
	}
	if plan.Next != "" && !dryRun {
		a.out.Line(console.Plain, "\n%s", plan.Next)
	}
	return nil
}

func describeProject(project *driver.Project, request *install.Request) error {
	setup, err := project.Setup()
	if err != nil {
		return err
	}
	request.Variables = slices.Concat(setup.Bridge.KeyVariables(), notify.Variables(setup.Notify), setup.PassEnv)
	workflows, err := listWorkflows(project)
	for _, entry := range workflows {
		request.Workflows = append(request.Workflows, install.Workflow{Name: entry.Name, Description: entry.Description})
	}
	return err
}
