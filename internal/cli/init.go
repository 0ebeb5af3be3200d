package cli

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/install"
)

var (
	//go:embed starter/config.yaml
	starterConfig []byte
	//go:embed starter/example.yaml
	starterWorkflow []byte
)

func (a *app) initCommand() *cobra.Command {
	var request install.Request
	var dryRun bool
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Add a config file and an example workflow, or set up Claude Code, Codex or OpenCode",
		Long: `Add a config file and an example workflow under .ralph-flow/. Files that exist are kept.
Built-in workflows need no init.

With --host, set the project up so that runs can be started and worked on inside that program:
an MCP server, commands, a shortcut for each workflow, hooks and a few lines of instructions.
Whatever else is in its files is kept. Run it again when you add or remove a workflow.`,
		Example: "  ralphflow init --host claude\n  ralphflow init --host codex --remove --dry-run",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case cmd.Flags().Changed("host"):
				return a.initHost(cmd.Context(), request, dryRun)
			case dryRun || request.Remove:
				return driver.Usagef("--dry-run and --remove go with --host, which is one of %s", strings.Join(install.Hosts(), ", "))
			}
			return a.initProject(cmd.Context())
		},
	}
	cmd.Flags().StringVar(&request.Host, "host", "", "set up `HOST`: claude, codex or opencode")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "with --host, list the files that would change")
	cmd.Flags().BoolVar(&request.Remove, "remove", false, "with --host, take out what was added")
	_ = cmd.RegisterFlagCompletionFunc("host", cobra.FixedCompletions(install.Hosts(), cobra.ShellCompDirectiveNoFileComp))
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
		a.create(filepath.Join(folder, "workflows", "example.yaml"), starterWorkflow),
	); err != nil {
		return err
	}
	a.out.Line(console.Plain, "Check the set-up: ralphflow doctor\n"+`Then run it:      ralphflow start example "your task"`)
	return nil
}

// create writes a YAML file, unless it exists under either extension.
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
