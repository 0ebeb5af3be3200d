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
		Long: `Add a config file and an example workflow under .ralph-flow/. Files that exist are kept.
Built-in workflows need no init. It also writes the JSON Schema of workflows, for your editor.

With --from, copy a workflow into the project to edit it. The copy takes the original's place.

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
		a.create(filepath.Join(folder, "workflows", "example.yaml"), append([]byte(schemaLine), starterWorkflow...)),
		a.writeSchema(folder),
	); err != nil {
		return err
	}
	a.out.Line(console.Plain, "Check the set-up: ralphflow doctor\n"+`Then run it:      ralphflow start example "your task"`)
	return nil
}

func (a *app) initFrom(ctx context.Context, name string) error {
	project, err := a.project(ctx)
	if err != nil {
		return err
	}
	source, err := project.Library().Find(name)
	if err != nil {
		return driver.Usagef("%w", err)
	}
	if _, err := project.Library().Load(shorten(source)); err != nil {
		return driver.Usagef("%w", err)
	}
	text, err := source.Read()
	if err != nil {
		return err
	}
	// A person's own file is copied as it is: a line in front could hide its byte order mark.
	if source.Builtin {
		text = append([]byte(schemaLine), text...)
	}
	folder := filepath.Join(project.Root, checkpoint.Folder)
	copied := workflow.Source{Name: source.Name, File: filepath.Join(folder, "workflows", source.Name+".yaml")}
	_, kept := os.Lstat(copied.File)
	_, keptAsYML := os.Lstat(strings.TrimSuffix(copied.File, ".yaml") + ".yml")
	err = errors.Join(a.create(copied.File, text), a.writeSchema(folder))
	// The cases would not fit another workflow of that name.
	if itsCases, none := cases.Beside(source).Read(); err == nil && none == nil && kept != nil && keptAsYML != nil {
		err = a.create(cases.Beside(copied).File, itsCases)
	}
	if err != nil {
		return err
	}
	a.out.Line(console.Plain, "Edit it, then check it: ralphflow doctor %s", source.Name)
	return nil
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

// create writes a file, unless it exists. For YAML, either extension counts.
func (a *app) create(path string, content []byte) error {
	for _, existing := range []string{path, strings.TrimSuffix(path, ".yaml") + ".yml"} {
		if _, err := os.Lstat(existing); err == nil {
			a.out.Line(console.Plain, "Kept %s", relative(existing))
			return nil
		}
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
