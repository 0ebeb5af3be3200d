package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/internal/cases"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/workflow"
)

func (a *app) testCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "test [WORKFLOW...]",
		Short: "Check workflows' routes against their cases, with no model",
		Long: `Run the cases in cases/NAME.yaml beside each workflow: by default, those of the project's own.
No command is run and no model is called. Exits 1 if a case fails.`,
		Example: `  ralphflow test
  ralphflow test tdd --json`,
		ValidArgsFunction: a.completeFirst(workflowNames),
		RunE:              func(cmd *cobra.Command, args []string) error { return a.test(cmd.Context(), args, asJSON) },
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the results as JSON")
	return cmd
}

func (a *app) test(ctx context.Context, names []string, asJSON bool) error {
	report := cases.Report{Workflows: []cases.Suite{}}
	err := a.runCases(ctx, names, &report)
	if err == nil && !asJSON {
		a.showCases(report)
	}
	if err == nil && report.Failed > 0 {
		err = exitCode(exitError)
	}
	if !asJSON {
		return err
	}
	return cmp.Or(a.printJSON(struct {
		verdict
		cases.Report
	}{verdictOf(err), report}), err)
}

func (a *app) runCases(ctx context.Context, names []string, report *cases.Report) error {
	project, err := a.project(ctx)
	if err != nil {
		return err
	}
	sources, err := toTest(project, names)
	if err != nil {
		return err
	}
	var mistakes workflow.Diagnostics
	for _, source := range sources {
		var results []cases.Result
		definition, err := project.Library().Load(source)
		if err == nil {
			results, err = cases.Test(source, definition)
		}
		switch found, isMistake := mistakesIn(err); {
		case isMistake:
			mistakes = append(mistakes, found...)
		case errors.Is(err, cases.ErrNone) && len(names) > 0:
			return driver.Usagef("%s has no cases. Write them in %s", source.Name, cases.Beside(source).File)
		case err != nil && !errors.Is(err, cases.ErrNone):
			return err
		}
		report.Add(source.Name, results)
	}
	switch {
	case len(mistakes) > 0:
		return driver.Usagef("%w", mistakes)
	case report.Passed+report.Failed == 0:
		return driver.Usagef("this project's workflows have no cases. Those of NAME.yaml go in %s/NAME.yaml beside it. To see some run: ralphflow test tdd", cases.Folder)
	}
	return nil
}

// toTest returns the workflows with those names, or else the project's own.
func toTest(project *driver.Project, names []string) (sources []workflow.Source, err error) {
	library := project.Library()
	for _, name := range names {
		source, err := library.Find(name)
		if err != nil {
			return nil, driver.Usagef("%w", err)
		}
		sources = append(sources, shorten(source))
	}
	if len(names) > 0 {
		return sources, nil
	}
	library.Dirs = slices.DeleteFunc(library.Dirs, func(dir string) bool { return !strings.HasPrefix(dir, project.Root+string(filepath.Separator)) })
	all, err := library.List()
	claimed := map[string]bool{}
	for _, source := range all {
		if !source.Builtin {
			sources, claimed[cases.Beside(source).File] = append(sources, shorten(source)), true
		}
	}
	// Renaming a workflow must not turn its tests off in silence.
	for _, dir := range library.Dirs {
		entries, _ := os.ReadDir(filepath.Join(dir, cases.Folder)) // Most have no such folder.
		for _, entry := range entries {
			file, ext := filepath.Join(dir, cases.Folder, entry.Name()), filepath.Ext(entry.Name())
			if !claimed[file] && (ext == ".yaml" || ext == ".yml") && !strings.HasPrefix(entry.Name(), ".") {
				return nil, driver.Usagef("%s tests no workflow. Give it the file name of one in %s, or remove it", relative(file), relative(dir))
			}
		}
	}
	return sources, err
}

func (a *app) showCases(report cases.Report) {
	for _, suite := range report.Workflows {
		if len(suite.Cases) == 0 {
			a.out.Line(console.Yellow, "-     %s has no cases", suite.Workflow)
		}
		for _, result := range suite.Cases {
			if result.Passed {
				a.out.Line(console.Green, "ok    %s: %s", suite.Workflow, result.Name)
				continue
			}
			a.out.Line(console.Red, "FAIL  %s: %s (%s:%d)", suite.Workflow, result.Name, result.File, result.Line)
			for _, line := range slices.Concat(result.Problems, result.SideBySide()) {
				a.out.Line(console.Plain, "      %s", line)
			}
		}
	}
	a.out.Line(console.Bold, "%d passed, %d failed", report.Passed, report.Failed)
}
