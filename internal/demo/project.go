// Package demo holds an example project, and a scripted model that adds a
// feature to it with one honest mistake.
package demo

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Task is what the demo asks for.
const Task = "add a Slug(title) function: lower-case letters and digits, with single hyphens between words"

// Model names the script in the project's configuration.
const Model = "scripted/demo"

const scriptedConfig = `# The demo answers for this address in its own process.
providers:
  scripted: {base_url: "http://scripted.invalid/v1"}
`

//go:embed blog
var files embed.FS

// WriteProject makes the empty folder dir a git repository of the example.
func WriteProject(ctx context.Context, dir string, env []string, scripted bool) error {
	blog, err := fs.Sub(files, "blog")
	if err != nil {
		return err
	}
	// A folder with a go.mod of its own could not be embedded.
	err = errors.Join(
		os.CopyFS(dir, blog), os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module blog\n\ngo 1.21\n"), 0o666),
		os.Mkdir(filepath.Join(dir, ".ralph-flow"), 0o777),
	)
	if err == nil && scripted {
		err = os.WriteFile(filepath.Join(dir, ".ralph-flow", "config.yaml"), []byte(scriptedConfig), 0o666)
	}
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, "sh", "-ec",
		"git init -q; git add -A; git -c user.name=demo -c user.email=demo@localhost commit -qm 'Start a blog'")
	// The user's hooks, signing and repository have no part in it.
	cmd.Dir, cmd.Env = dir, append(slices.DeleteFunc(slices.Clone(env), func(entry string) bool { return strings.HasPrefix(entry, "GIT_") }),
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("making the demo's git repository: %w: %s", err, out)
	}
	return nil
}
