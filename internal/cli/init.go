package cli

import (
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/console"
)

var (
	//go:embed starter/config.yaml
	starterConfig []byte
	//go:embed starter/example.yaml
	starterWorkflow []byte
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Add a config file and an example workflow to the project",
		Long:  "Add a config file and an example workflow under .ralph-flow/. Files that exist are kept. Built-in workflows need no init.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			project, err := a.project(cmd.Context())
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
		},
	}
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
