//go:build unix

package cli_test

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestFanningOut(t *testing.T) { testscript.Run(t, params("testdata/fan")) }

func TestExamples(t *testing.T) {
	examples, err := filepath.Abs("../../examples")
	if err != nil {
		t.Fatal(err)
	}
	p := params("testdata/examples")
	p.Setup = func(env *testscript.Env) error {
		env.Vars = append(env.Vars, "EXAMPLES="+examples)
		return setUp(env)
	}
	testscript.Run(t, p)
}
