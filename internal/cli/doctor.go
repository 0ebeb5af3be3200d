package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/lint"
	"github.com/ralphflow/ralphflow/internal/proc"
	"github.com/ralphflow/ralphflow/internal/words"
	"github.com/ralphflow/ralphflow/workflow"
)

func (a *app) doctorCommand() *cobra.Command {
	var online, asJSON bool
	var file string
	cmd := &cobra.Command{
		Use:   "doctor [WORKFLOW...]",
		Short: "Check the set-up and the workflow files",
		Long: `Check the configuration and the workflows, or only the named ones, without running
or contacting anything. Exits 2 if a file has mistakes, and 0 on warnings alone.

With --online, also call each model that the config names, which costs a few tokens.
Exits 1 if one does not work.`,
		ValidArgsFunction: a.completeFirst(workflowNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.checkUp(asJSON, func(c *checkup) error {
				if file != "" {
					return a.doctorFile(cmd.Context(), c, file, online)
				}
				return a.doctor(cmd.Context(), c, args, online)
			})
		},
	}
	cmd.Flags().StringVar(&file, "config", "", "check only this `FILE`, as serve --config reads it")
	cmd.Flags().BoolVar(&online, "online", false, "try each model: its provider, the key, its name and a tool call")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the findings as JSON")
	return cmd
}

func (a *app) doctor(ctx context.Context, c *checkup, names []string, online bool) error {
	project, err := a.project(ctx)
	if err != nil {
		return err
	}
	if _, err := exec.LookPath("sh"); err != nil {
		c.fail("sh is needed to run commands. On Windows, use ralphflow inside WSL2", err)
	}
	c.ok("project: %s", project.Root)
	setup, setupErr := project.Setup()
	if setupErr != nil {
		c.fail("configuration", setupErr)
	} else {
		c.setup(ctx, setup)
		c.notify(setup, a.Env.Get)
	}
	if len(names) == 0 {
		sources, err := project.Library().List()
		if err != nil {
			return err
		}
		for _, source := range sources {
			names = append(names, source.Name)
		}
		c.agents(project)
	}
	loaded := map[string]*workflow.Workflow{}
	for _, name := range names {
		short, definition, err := loadWorkflow(project, name)
		if err != nil {
			c.fail("workflow "+name, err)
			continue
		}
		// Two files may have one name, and each has to be looked at.
		if loaded[short] != nil {
			short = name
		}
		loaded[short] = definition
		var problems []error
		if setupErr == nil {
			_, problems = setup.Settings(definition, driver.Choices{})
		}
		for i, problem := range problems {
			if missing, ok := errors.AsType[driver.MissingCommandError](problem); ok {
				problems[i] = lint.MissingCommand(cmp.Or(missing.Child, short), missing.Step, missing.Name)
			}
		}
		if summary := fmt.Sprintf("workflow %s: %s", name, words.Count(len(definition.Steps), "step")); len(problems) == 0 {
			c.ok("%s", summary)
		} else {
			c.caution(summary + ", valid, but it cannot start here yet")
		}
		c.warnings = append(c.warnings, slices.Concat(problems, driver.UnknownAgents(definition))...)
	}
	for _, warning := range lint.Check(loaded) {
		c.warnings = append(c.warnings, warning)
	}
	c.warn()
	modelsWork := !online || setupErr != nil || c.online(ctx, setup, a.Env.Get)
	switch {
	case c.mistakes:
		return exitCode(exitUsage)
	case !modelsWork:
		return exitCode(exitError)
	}
	return nil
}

// agents checks every file, whether or not a workflow names it.
func (c *checkup) agents(project *driver.Project) {
	sources, err := project.Library().ListAgents()
	if err != nil {
		c.fail("agents", err)
	}
	var sound []string
	for _, source := range sources {
		if _, err := project.Library().LoadAgent(shorten(source)); err != nil {
			c.fail("agent "+source.Name, err)
		} else {
			sound = append(sound, source.Name)
		}
	}
	if len(sound) > 0 {
		c.ok("agents: %s", strings.Join(sound, ", "))
	}
}

// setup says what is there. What is missing matters only to workflows that need it.
func (c *checkup) setup(ctx context.Context, setup driver.Setup) {
	if setup.Sandbox != config.SandboxOff {
		if err := proc.ProbeSandbox(ctx); err != nil {
			c.warnings = append(c.warnings, fmt.Errorf("no sandbox: %w", err))
		} else {
			c.ok("sandbox: bubblewrap")
		}
	}
	if model, err := setup.Bridge.Resolve(setup.Model); err == nil {
		c.ok("model: %s/%s", model.Provider, model.Model)
	}
	var found []string
	for _, name := range config.AgentCLIs {
		if _, err := exec.LookPath(name); err == nil {
			found = append(found, name)
		}
	}
	if len(found) > 0 {
		c.ok("agent CLIs: %s", strings.Join(found, ", "))
	}
	if test := setup.Commands["test"]; test != "" {
		c.ok("tests: %s", test)
	}
}
