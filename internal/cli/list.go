package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/runfiles"
)

func (a *app) listCommand() *cobra.Command {
	var asJSON, all bool
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the workflows and the runs",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.list(cmd.Context(), asJSON, all) },
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print every workflow and run as JSON")
	cmd.Flags().BoolVar(&all, "all", false, "list old finished runs too")
	return cmd
}

type workflowEntry struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// File is empty for a built-in.
	File  string `json:"file"`
	Valid bool   `json:"valid"`
}

func (e workflowEntry) summary() string {
	if !e.Valid {
		return "has mistakes; see them: ralphflow doctor " + e.Name
	}
	return clip.Line(e.Description, 100)
}

func listWorkflows(project *driver.Project) ([]workflowEntry, error) {
	sources, err := project.Library().List()
	entries := make([]workflowEntry, len(sources))
	for i, source := range sources {
		entries[i].Name = source.Name
		if !source.Builtin {
			entries[i].File = relative(source.File)
		}
		if definition, err := project.Library().Load(source); err == nil {
			entries[i].Description, entries[i].Valid = definition.Description, true
		}
	}
	return entries, err
}

type listing struct {
	Runs      []runfiles.Header `json:"runs"`
	Workflows []workflowEntry   `json:"workflows"`
}

func (a *app) list(ctx context.Context, asJSON, all bool) error {
	found, err := a.findListing(ctx)
	if err != nil {
		return err
	}
	if asJSON {
		return a.printJSON(found)
	}
	a.showListing(found, all)
	return nil
}

func (a *app) findListing(ctx context.Context) (found listing, err error) {
	project, err := a.project(ctx)
	if err != nil {
		return found, err
	}
	if found.Workflows, err = listWorkflows(project); err != nil {
		return found, err
	}
	if found.Runs, err = project.List(); err != nil {
		a.err.Line(console.Yellow, "Some runs cannot be read:\n%s", err)
	}
	return found, nil
}

func (a *app) showListing(found listing, all bool) {
	var rows [][]string
	for _, entry := range found.Workflows {
		rows = append(rows, []string{entry.Name, cmp.Or(entry.File, "built in"), entry.summary()})
	}
	a.out.Line(console.Bold, "Workflows")
	a.out.Table(rows)
	a.out.Line(console.Bold, "\nRuns")
	a.listRuns(found.Runs, all)
}

// recentRuns leaves out the old runs that are finished.
func recentRuns(runs []runfiles.Header) []runfiles.Header {
	const recent = 20
	kept := []runfiles.Header{}
	for i, run := range runs {
		if i < recent || !run.Status.Finished() {
			kept = append(kept, run)
		}
	}
	return kept
}

func (a *app) listRuns(runs []runfiles.Header, all bool) {
	shown := runs
	if !all {
		shown = recentRuns(runs)
	}
	var rows [][]string
	for _, run := range shown {
		rows = append(rows, []string{run.Run, run.Workflow, string(run.Status), run.Step})
	}
	a.out.Table(rows)
	if len(runs) == 0 {
		a.out.Line(console.Plain, `None yet. Start one: ralphflow start tdd "your task"`)
	} else if older := len(runs) - len(rows); older > 0 {
		a.out.Line(console.Dim, "And %d older. See them: ralphflow list --all", older)
	}
}
