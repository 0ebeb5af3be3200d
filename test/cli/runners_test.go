//go:build unix

package cli_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestRunners(t *testing.T) { testscript.Run(t, runnerParams()) }

// runnerParams puts testdata/runners/standin.sh on PATH as each agent CLI, and sets no
// model or key. A script's file "turns" says what the stand-ins do, a line for each start.
func runnerParams(env ...string) testscript.Params {
	p := params("testdata/runners")
	p.Setup = func(e *testscript.Env) error {
		turns, _ := os.ReadFile(filepath.Join(e.WorkDir, "turns")) // A script need not have any.
		standIn, err := filepath.Abs("testdata/runners/standin.sh")
		err = errors.Join(err, os.RemoveAll(filepath.Join(e.WorkDir, "turns")), setUp(e))
		out := e.Getenv("OUT")
		err = errors.Join(err, os.WriteFile(filepath.Join(out, "turns"), turns, 0o600), os.Mkdir(filepath.Join(out, "bin"), 0o700))
		for _, name := range []string{"claude", "codex", "opencode", "mine"} {
			err = errors.Join(err, os.Symlink(standIn, filepath.Join(out, "bin", name)))
		}
		e.Vars = append(e.Vars, "PATH="+filepath.Join(out, "bin")+":"+e.Getenv("PATH"), "OPENAI_BASE_URL=", "OPENAI_API_KEY=", "RALPHFLOW_MODEL=")
		e.Vars = append(e.Vars, env...)
		e.Defer(func() {
			if left, _ := os.ReadFile(filepath.Join(out, "turns")); len(left) > 0 {
				e.T().Fatal("turns that were never taken:\n", string(left))
			}
		})
		return err
	}
	return p
}
