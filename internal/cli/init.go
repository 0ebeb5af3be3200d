package cli

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/internal/cases"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/install"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
	"github.com/ralphflow/ralphflow/workflow"
)

var (
	//go:embed starter/config.yaml
	starterConfig []byte
	//go:embed starter/example.yaml
	starterWorkflow []byte
	//go:embed starter/cases.yaml
	starterCases []byte
	//go:embed starter/workflow.schema.json
	workflowSchema []byte
)

const (
	schemaFile = "workflow.schema.json"
	// schemaLine points an editor from a workflow to the schema.
	schemaLine = "# yaml-language-server: $schema=../" + schemaFile + "\n"
)

func (a *app) initCommand() *cobra.Command {
	var request install.Request
	var dryRun bool
	var from string
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Add a config file and an example workflow, or set up Claude Code, Codex or OpenCode",
		Long: `Add a config file, and an example workflow with its cases, under .ralph-flow/. Files that exist are kept.
Built-in workflows need no init. It also writes the JSON Schema of workflows, for your editor.

With --from, copy a workflow into the project to edit it, with its children, agents and cases.
The copy takes the original's place.

With --host, set the project up so that runs can be started and worked on inside that program:
an MCP server, commands, a shortcut for each workflow, hooks and a few lines of instructions.
Whatever else is in its files is kept. Run it again when you add or remove a workflow.`,
		Example: "  ralphflow init --from tdd\n  ralphflow init --host claude\n  ralphflow init --host codex --remove --dry-run",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case cmd.Flags().Changed("host"):
				return a.initHost(cmd.Context(), request, dryRun)
			case dryRun || request.Remove:
				return driver.Usagef("--dry-run and --remove go with --host, which is one of %s", strings.Join(install.Hosts(), ", "))
			case cmd.Flags().Changed("from"):
				return a.initFrom(cmd.Context(), from)
			}
			return a.initProject(cmd.Context())
		},
	}
	cmd.Flags().StringVar(&request.Host, "host", "", "set up `HOST`: claude, codex or opencode")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "with --host, list the files that would change")
	cmd.Flags().BoolVar(&request.Remove, "remove", false, "with --host, take out what was added")
	_ = cmd.RegisterFlagCompletionFunc("host", cobra.FixedCompletions(install.Hosts(), cobra.ShellCompDirectiveNoFileComp))
	cmd.Flags().StringVar(&from, "from", "", "copy the workflow `NAME`, such as tdd, into the project")
	cmd.MarkFlagsMutuallyExclusive("from", "host")
	_ = cmd.RegisterFlagCompletionFunc("from", a.completeFirst(workflowNames))
	return cmd
}

func (a *app) initProject(ctx context.Context) error {
	project, err := a.project(ctx)
	if err != nil {
		return err
	}
	folder := filepath.Join(project.Root, checkpoint.Folder)
	if err := errors.Join(
		a.create(filepath.Join(folder, "config.yaml"), starterConfig),
		a.createExample(folder),
		a.writeSchema(folder),
	); err != nil {
		return err
	}
	a.out.Line(console.Plain, "Check the set-up: ralphflow doctor\n"+`Then run it:      ralphflow start example "your task"`)
	return nil
}

// createExample writes no cases for a workflow that the person has changed, since they might not fit.
func (a *app) createExample(folder string) error {
	example, text := copyOf(workflow.Source{Name: "example"}, folder), append([]byte(schemaLine), starterWorkflow...)
	if err := a.create(example.File, text); err != nil {
		return err
	}
	if present, _ := example.Read(); !bytes.Equal(present, text) {
		return nil
	}
	return a.create(cases.Beside(example).File, starterCases)
}

// writeSchema replaces the schema of another version, but never writes through a link.
func (a *app) writeSchema(folder string) error {
	path := filepath.Join(folder, schemaFile)
	if old, err := yamlfile.ReadFile(path); err == nil && !bytes.Equal(old, workflowSchema) {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return a.create(path, workflowSchema)
}

// existing returns the file that is at a path, or "". For YAML, either extension counts.
func existing(path string) string {
	for _, file := range []string{path, strings.TrimSuffix(path, ".yaml") + ".yml"} {
		if _, err := os.Lstat(file); err == nil {
			return file
		}
	}
	return ""
}

// create writes a file, unless it exists.
func (a *app) create(path string, content []byte) error {
	if file := existing(path); file != "" {
		a.out.Line(console.Plain, "Kept %s", relative(file))
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(path, content, 0o666); err != nil {
		return err
	}
	a.out.Line(console.Green, "Created %s", relative(path))
	return nil
}
