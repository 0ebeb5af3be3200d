//go:build unix

// These tests open what earlier versions have stored. testdata/compat/README.md describes it.
package compat

import (
	"encoding/json"
	"flag"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/test/internal/rig"
)

var record = flag.String("record", "", "write what this version stores to a new folder")

func TestMain(m *testing.M) { rig.Main(m) }

func project(t *testing.T, script string) (*rig.Project, *rig.Model) {
	model := &rig.Model{}
	model.Load(script)
	server := httptest.NewServer(model)
	t.Cleanup(server.Close)
	p := rig.NewProject(t, server.URL)
	p.Run("git", "init", "-q")
	return p, model
}

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

// runsOf returns the runs' ids by their status.
func runsOf(p *rig.Project) map[string]string {
	var listing struct {
		Runs []struct{ Run, Status string }
	}
	if err := json.Unmarshal([]byte(p.Run("ralphflow", "list", "--all", "--json")), &listing); err != nil {
		p.Fatal(err)
	}
	ids := map[string]string{}
	for _, run := range listing.Runs {
		ids[run.Status] = run.Run
	}
	return ids
}

func TestWhatWasStoredOpensAndGoesOn(t *testing.T) {
	versions, _ := filepath.Glob("../../testdata/compat/*/project")
	if len(versions) == 0 {
		t.Fatal("nothing is stored")
	}
	for _, stored := range versions {
		stored, _ = filepath.Abs(filepath.Dir(stored))
		for place, standing := range map[string]string{"where it ran": "verified", "in a clone": "reported"} {
			t.Run(filepath.Base(stored)+" "+place, func(t *testing.T) {
				t.Parallel()
				p, model := project(t, "do* done Finished.\ncheck* pass Fine.")
				p.Run("cp", "-R", stored+"/project/.", ".")
				if place == "where it ran" {
					p.Run("sh", "-ec", `cp -R "$0/private" .git/ralphflow; git fast-import --quiet <"$0/checkpoints"`, stored)
				}
				runs := runsOf(p)
				if len(runs) != 3 {
					t.Fatal("the runs are ", runs)
				}
				p.Run("ralphflow", "doctor")
				contains(t, p.Run("ralphflow", "logs", runs["completed"]), "It is misspelt.", "Merged.")
				contains(t, p.Run("ralphflow", "memory", "list"), "\t"+standing+"\t", "Dates are in UTC.")
				contains(t, p.Run("ralphflow", "continue", runs["interrupted"]), "Completed")
				if place == "where it ran" {
					contains(t, model.Requests("do")[0], "words-from-before")
					contains(t, p.Run("ralphflow", "diff", runs["completed"]), "+hello")
				}
				// Files may have changed since the gate was reached, and then it is reached again.
				if p.Command("ralphflow", "continue", runs["paused"]).Run() != nil {
					p.Run("ralphflow", "continue", runs["paused"])
				}
				if left := runsOf(p); len(left) != 1 || left["completed"] == "" {
					t.Error("the runs are ", left)
				}
			})
		}
	}
}

func TestRecord(t *testing.T) {
	if *record == "" {
		t.Skip("it adds a version, and needs -record")
	}
	p, model := project(t, `
		do write greeting.txt helo
		do done Wrote the greeting.
		check fail It is misspelt.
		do write greeting.txt hello
		do done Added the second l.
		check* pass Fine.
		do sh echo words-from-before
		do hang`)
	p.Write(".ralph-flow/config.yaml", "commands: {test: test -s greeting.txt}\nmodel_map: {cheap: openai/worker}\npolicy: {deny_commands: [npm publish]}\n")
	p.Write(".ralph-flow/workflows/whole.yaml", `steps:
  - {id: greet, do: Write the greeting., verify: [{use: test}], check: It is spelt right., agent: implementer}
  - {id: each, for_each: [a, b], max_parallel: 2, run: touch $RALPHFLOW_ITEM.txt, verify: test -e $RALPHFLOW_ITEM.txt}
`)
	p.Write(".ralph-flow/workflows/gated.yaml", "manual_step: [a]\nsteps: [{id: a, run: touch gate.txt, verify: [{use: test}]}, {id: b, do: Go on., check: It is done.}]\n")
	p.Write(".ralph-flow/workflows/slow.yaml", "steps: [{id: a, do: Take your time., model: cheap, check: It is done.}]\n")
	p.Run("ralphflow", "memory", "add", "Dates are in UTC.")
	p.Run("ralphflow", "start", "whole", "greet the reader")
	_ = p.Command("ralphflow", "start", "gated").Run() // The test finds out whether it paused.
	slow := p.Command("ralphflow", "start", "slow")
	if err := slow.Start(); err != nil {
		t.Fatal(err)
	}
	for len(model.Requests("do")) < 6 {
		time.Sleep(10 * time.Millisecond)
	}
	_, _ = slow.Process.Signal(os.Interrupt), slow.Wait()
	p.Run("sh", "-ec", `mkdir "$0"; git fast-export --all >"$0/checkpoints"; mv .git/ralphflow "$0/private"; rm -rf .git; cp -R . "$0/project"
		find "$0/private" -type f \( -name '*lock*' -o -name 'index*' -o -name driver.json -o -name activity.json \) -delete`, *record)
}
