//go:build e2e

package browser

import (
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/test/internal/browser"
)

// awaits is a command that ends once the script has made a file.
func awaits(file string) string {
	return "until [ -e .git/" + file + " ]; do sleep 0.05; done"
}

func TestALiveRunIsWatchedRejectedAndApproved(t *testing.T) {
	p, model := newProject(t, `
		do sh `+awaits("go-on")+`
		do write greet.go package greet\n\nconst Greeting = "hello"
		do done Wrote the **greeting**.
		check pass It greets.
		do:louder sh `+awaits("louder")+`
		do:louder write greet.go package greet\n\nconst Greeting = "HELLO"
		do:louder done Made it loud.
		check pass It still greets.`)
	p.Write(".ralph-flow/workflows/greet.yaml", `manual_step: [write]
steps:
  - {id: write, do: Write a greeting., verify: grep -i hello greet.go, check: It greets.}
  - {id: ship, run: '`+awaits("ship")+`'}`)
	browser.Drive(p, "gate.mjs")
	if problems := model.Problems(); len(problems) > 0 {
		t.Error(problems)
	}
	if requests := model.Requests("do"); !strings.Contains(requests[len(requests)-1], "Keep it short") {
		t.Error("the agent never got the note")
	}
}

func TestARunStartedInThePageOutlivesTheServer(t *testing.T) {
	p, _ := newProject(t, "")
	p.Write(".ralph-flow/workflows/fan.yaml", `vars: {word: plain}
steps:
  - {id: first, run: 'echo "$RALPHFLOW_VAR_WORD" >> word.txt'}
  - {id: each, for_each: [甲, 乙, 丙], max_parallel: 2, run: 'until [ -e "`+p.Dir+`/.git/go-on" ]; do sleep 0.05; done'}`)
	browser.Drive(p, "start.mjs")
}

func TestALongRunIsShownAPageAtATime(t *testing.T) {
	p, _ := newProject(t, "")
	p.Write(".ralph-flow/workflows/w.yaml", `steps: [{id: a, run: 'seq $(($(cat lines.txt | wc -l) + 10)) > lines.txt', verify: 'grep -x 330 lines.txt', max_fail_count: 40}]`)
	browser.Drive(p, "long.mjs")
}

func TestARunOnAClusterIsOnlyLookedAt(t *testing.T) {
	p, _ := newProject(t, "")
	p.Write(".ralph-flow/workflows/w.yaml", `manual_step: [a]
steps: [{id: a, run: '(printf "hidden # "; head -c 50 /dev/zero) > padded.sh'}]`)
	browser.Drive(p, "cluster.mjs")
}

func TestWhatOthersWroteStaysText(t *testing.T) {
	const markup = `<script>window.ran=1</script><img src=x onerror=window.ran=1>`
	p, _ := newProject(t, `
		do sh echo '`+markup+`' | tee '<img src=x onerror=window.ran=1><script>.html' $RALPHFLOW_ARTIFACTS/page.svg; printf '%s\n' '# Plan' '`+markup+`' '[click](javascript:window.ran=1) ![picture](/logo.svg)' > $RALPHFLOW_ARTIFACTS/'<script>.md'
		do done Said `+markup+`
		check fail Judged `+markup)
	p.Write(".ralph-flow/workflows/w.yaml", `steps: [{id: a, desc: '`+markup+`', do: Go., verify: "echo '`+markup+`'", check: '`+markup+`', max_fail_count: 1}]`)
	p.Run("ralphflow", "memory", "add", markup+"\n\n"+markup)
	browser.Drive(p, "text.mjs", markup)
}
