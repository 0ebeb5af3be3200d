//go:build e2e

// These tests put the real agent CLIs in front of `ralphflow serve`, and a scripted provider behind it.
package agents

import (
	"fmt"
	"os"
	"testing"

	"github.com/ralphflow/ralphflow/test/internal/agentcli"
	"github.com/ralphflow/ralphflow/test/internal/rig"
)

func TestMain(m *testing.M) {
	if agentcli.Isolated() {
		rig.Main(m)
	} else if err := agentcli.Rerun(os.Args[1:]...); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
