//go:build e2e && linux

package cli_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestRunnersInTheSandbox(t *testing.T) {
	p := runnerParams("RALPHFLOW_SANDBOX=required")
	p.Condition = func(string) (bool, error) { return true, nil }
	testscript.Run(t, p)
}
