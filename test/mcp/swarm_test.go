//go:build unix

package mcp

import (
	"testing"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/words"
)

func TestASwarmMergesOnlyWhatPassesTheTestsAndTheCheck(t *testing.T) {
	p, model := project(t, "", `
		do:apple write apple 1
		do:pear write broken 1
		do:plum write plum 1
		do* done Wrote it.
		check:apple pass Fine.
		check:plum* fail Not ripe.`)
	p.Write(".ralph-flow/config.yaml", "commands: {test: test ! -e broken}")
	c := connect(p)
	c.fails("swarm_run", args{"tasks": []string{}, "check": "Ripe."}, "at least one task")
	c.fails("swarm_run", args{"tasks": []string{"a"}, "check": "Ripe.", "max_parallel": 65}, "max_parallel", "Nothing was done")

	c.ok("swarm_run", args{"tasks": []string{"Add an apple: \"{{task}}\"\n- 苹果", "Add a pear.", "Add a plum."}, "check": "It is ripe."})
	status := c.stopped()
	equal(t, status.PauseReason, engine.PauseMaxFailures)
	equal(t, words.Tally(status.Steps[0]), "1 verified, 2 failed")
	equal(t, read(p, "apple")+read(p, "broken")+read(p, "plum"), "1\n")
	contains(t, asJSON(model.Requests("do")), `Add an apple: \"{{task}}\"\n- 苹果`)
	contains(t, model.Requests("check")[0], "It is ripe.")
}

func TestDenyingStartDeniesSwarmsToo(t *testing.T) {
	p, _ := project(t, "", "")
	p.Write(".ralph-flow/config.yaml", "policy: {deny_tools: [start]}")
	connect(p).fails("swarm_run", args{"tasks": []string{"a"}, "check": "Ripe."}, "policy.deny_tools")
}
