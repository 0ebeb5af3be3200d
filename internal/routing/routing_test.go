package routing

import (
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/outcomes"
	"github.com/ralphflow/ralphflow/internal/terms"
	"github.com/ralphflow/ralphflow/workflow"
)

const pastTask = "add tests for the orders table"

func withBuiltins(t *testing.T, runs ...outcomes.Run) Router {
	t.Helper()
	r := Router{Runs: runs, Agents: map[string]workflow.Agent{"systems": {Keywords: []string{"C++", "锁"}}}}
	sources, _ := workflow.Library{}.ListAgents()
	for _, source := range sources {
		var err error
		if r.Agents[source.Name], err = (workflow.Library{}).LoadAgent(source); err != nil {
			t.Fatal(err)
		}
	}
	return r
}

func past(agent string, passed, judged int) outcomes.Run {
	run := outcomes.Run{Workflow: "schema", Task: terms.Set(pastTask), Local: true, Status: engine.Completed}
	for i := range judged {
		run.Jobs = append(run.Jobs, outcomes.Job{Agent: agent, Result: map[bool]outcomes.Result{true: outcomes.FirstTime, false: outcomes.Failed}[i < passed]})
	}
	return run
}

func TestKeywordsWeighPhrasesAndTheStepsOwnText(t *testing.T) {
	r := withBuiltins(t)
	for q, want := range map[Query]string{
		{Task: "Testing the parser"}:               "tester keywords",
		{Task: "show the latest contest"}:          "implementer default",
		{Task: "use dependency injection"}:         "implementer default",
		{Task: "fix the SQL injection bug"}:        "security-auditor keywords",
		{Task: "do a security review"}:             "security-auditor keywords",
		{Task: "refactor the tests"}:               "tester keywords",
		{Task: "修复登录接口的SQL注入漏洞"}:                   "security-auditor keywords",
		{Task: "为解析器编写单元测试"}:                       "tester keywords",
		{Task: "解决死锁问题"}:                           "systems keywords",
		{Task: "port it to C++."}:                  "systems keywords",
		{"close the XSS hole", "Write the tests"}:  "tester keywords",
		{"close the XSS hole", "Do the task"}:      "security-auditor keywords",
		{"a slug function", "Make the tests pass"}: "implementer keywords",
	} {
		if c := r.Route(t.Context(), q); c.Agent+" "+c.Rung != want {
			t.Errorf("%v: got %s, want %s", q, c.Lines()[0], want)
		}
	}
}

func TestRecordsChooseOnlyWhenTheyAreLongAndGoodEnough(t *testing.T) {
	for want, runs := range map[string][]outcomes.Run{
		"reviewer, by results: on similar tasks, 18 of 20 passed first time": {past("systems", 3, 3), past("reviewer", 18, 20)},
		"systems, by results: on similar tasks, 7 of 9 passed first time":    {past("systems", 7, 9), past("deleted", 9, 9)},
		`tester, by keywords: matched "test"`: {
			past("systems", 2, 2), past("reviewer", 5, 9), past("tester", 0, 4), past("implementer", 0, 4),
		},
		"implementer, by default: no other rung answered; tester is passed over: 1 of 4 passed first time": {
			past("tester", 1, 4), past("systems", 3, 3), past("reviewer", 3, 3),
		},
	} {
		if got := withBuiltins(t, runs...).Route(t.Context(), Query{Task: "add tests for the users table"}).Lines()[0]; got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestAPromptGetsASuggestionOnlyWhereSomethingFits(t *testing.T) {
	workflows := map[string]string{"schema": "Change the database", "tdd": "Write a failing test, make it pass, then tidy up", "review": "Review code, fix what the review finds"}
	verified, unverified := past("", 1, 1), past("", 1, 1)
	unverified.Unverified = true
	for _, c := range []struct {
		prompt, want string
		runs         []outcomes.Run
	}{
		{"thanks, what time is it?", "", nil},
		{"fix the bug in this code", "", nil},
		{"review this code", "Workflow: review, by keywords|Agent: reviewer, by keywords", nil},
		{"write a failing test for slugs", "Workflow: tdd, by keywords|Agent: tester, by keywords", nil},
		{"add the orders table", "Workflow: schema, by results: on similar tasks, 2 of 3 runs", []outcomes.Run{verified, verified, unverified}},
		{"add the orders table", "", []outcomes.Run{verified, unverified, unverified}},
	} {
		got := withBuiltins(t, c.runs...).Suggest(t.Context(), c.prompt, workflows).String()
		for part := range strings.SplitSeq(c.want, "|") {
			if !strings.Contains(got, part) || (part == "") != (got == "") {
				t.Errorf("%s: got %q, want %q", c.prompt, got, c.want)
			}
		}
	}
}
