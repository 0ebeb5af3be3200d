package workflow

import (
	"testing"
	"time"
)

const judged = `
stall_after: 0
budget: {time: 1h30m, tokens: "5000000", cost: 0.5}
adversarial_check:
  model: {providerID: acme, modelID: judge}
  agent: auditor
  system_prompt: |
    Be strict.
  timeout_ms: 7200000
steps:
  - id: vote
    do: Work
    check: ""
    check_model: cheap
    check_voting:
      - It is correct
      - {check: It is safe, model: strong, system_prompt: Audit., timeout_ms: "60000"}
    protect: [./api/, /docs//*.md, "**/*.{sql,go}", 'app/\[id\]/**']
    protect_tests: yes
  - id: call
    workflow: child
    inputs: {version: 1.10, 目标: "{{task}}", none: ~}
    require: make
    verify: make
    check_voting: It fits
    protect: "*.go"
manual_phase: call.do
`

func TestLimitsAndTheDefaultVerifierAreRead(t *testing.T) {
	w := mustParse(t, judged)
	checkEqual(t, w.StallAfter, 0)
	checkEqual(t, w.Budget, Budget{Attempts: 200, AttemptsPerItem: 10, Time: Duration(90 * time.Minute), Tokens: 5_000_000, Cost: 0.5})
	checkEqual(t, w.Verifier, Verifier{Model: "acme/judge", Agent: "auditor", SystemPrompt: "Be strict.\n", TimeoutMS: 3_600_000})
	checkEqual(t, mustParse(t, string(savedOnWindows([]byte(judged)))), w)
}

func TestVotersFallBackOnTheStepsCheckModel(t *testing.T) {
	checkEqual(t, mustParse(t, judged).Step("vote").Voters, []Voter{
		{"It is correct", Verifier{Model: "cheap"}},
		{"It is safe", Verifier{Model: "strong", SystemPrompt: "Audit.", TimeoutMS: 60_000}},
	})
}

func TestProtectedGlobsStartAtTheProjectsRoot(t *testing.T) {
	step := mustParse(t, judged).Step("vote")
	checkEqual(t, step.Protect, []string{"api", "docs/*.md", "**/*.{sql,go}", `app/\[id\]/**`})
	checkEqual(t, step.ProtectTests, true)
}

func TestAStepThatCallsAWorkflowCanBeJudgedAndHasNoTimeout(t *testing.T) {
	commands := []Command{{Run: "make", Expect: ExpectPass, Timeout: halfHour}}
	checkEqual(t, mustParse(t, judged).Step("call"), &Step{
		ID: "call", Workflow: "child", Inputs: map[string]string{"version": "1.10", "目标": "{{task}}", "none": ""},
		Require: commands, Verify: commands, Voters: []Voter{{Check: "It fits"}}, Protect: []string{"*.go"},
		OnPass: Routes{{To: Done}}, OnFail: Routes{{To: "call"}}, MaxFailCount: 3,
	})
}
