//go:build e2e && linux

package cli_test

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestInTheSandbox(t *testing.T) {
	// Temporary folders are writable in the sandbox, so $OUTSIDE cannot be one.
	home, err := os.UserHomeDir()
	if err != nil {
		t.Fatal(err)
	}
	outside, err := os.MkdirTemp(home, ".ralphflow-test-") //nolint:usetesting // See above.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(outside) })
	for _, dir := range []string{"testdata", "testdata/fan", "testdata/mishaps", "testdata/sandbox"} {
		p := params(dir)
		p.Condition = func(string) (bool, error) { return true, nil }
		p.Setup = func(env *testscript.Env) error {
			err := setUp(env)
			env.Vars = append(env.Vars, "RALPHFLOW_SANDBOX=required", "OUTSIDE="+outside)
			return err
		}
		testscript.Run(t, p)
	}
}
