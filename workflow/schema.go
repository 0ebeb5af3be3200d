package workflow

import "github.com/ralphflow/ralphflow/internal/yamlfile"

const millisecondsHint = "a verifier has timeout_ms, in milliseconds: 600000 is 10 minutes"

// A new key is named here, and read where its struct is built.
var (
	topKeys = []string{
		"description", "needs_task", "vars", "manual_phase", "manual_step", "budget", "stall_after",
		"adversarial_check", "auto_reset", "steps",
		"isNewOpen", // The ralph-flow plugin's window option, which means nothing here.
	}
	stepKeys = []string{
		"id", "desc", "do", "run", "workflow", "inputs", "input", "output", "require", "verify", "check", "check_voting",
		"protect", "protect_tests", "on_pass", "on_fail", "max_fail_count", "reset", "model", "check_model",
		"runner", "check_runner", "agent", "dir", "timeout", "outputs", "for_each", "parallel", "max_parallel", "race",
	}

	topSchema = yamlfile.Schema{
		Place: "at the top level",
		Keys:  topKeys,
		Advice: misplaced(stepKeys, "belongs on a step: move it into an item of steps", map[string]string{
			"name":  "a workflow is named by its file; use description to say what it does",
			"desc":  "desc belongs on a step; the workflow has a description",
			"reset": "reset belongs on a step; `auto_reset: true` sets it on all of them",
		}),
	}
	stepSchema = yamlfile.Schema{
		Place: "on a step",
		Keys:  stepKeys,
		Advice: misplaced(topKeys, "belongs at the top level of the file, beside steps", map[string]string{
			"manual": "a gate is written at the top level: `manual_step: [ID]` waits after the step passes, " +
				"and `manual_phase: ID.do` before it is checked",
			"description": "description belongs at the top level; a step has a desc",
			"auto_reset":  "auto_reset belongs at the top level; a step has `reset: true`",
			"name":        "a step is named by its id, and described by its desc",
			"prompt":      "the agent's prompt is called do",
			"expect":      "expect belongs on a command: `verify: [{run: COMMAND, expect: fail}]`",
			"retries":     "retries belongs on a command; max_fail_count limits a step's attempts",
		}),
	}
	verifierSchema = yamlfile.Schema{
		Place: "in adversarial_check",
		Keys:  []string{"model", "runner", "agent", "system_prompt", "timeout_ms"},
		Advice: map[string]string{
			"timeout": millisecondsHint,
			"check":   "check belongs on a step; system_prompt instructs every verifier",
		},
	}
	voterSchema = yamlfile.Schema{
		Place: "on a voter",
		Keys:  []string{"check", "model", "runner", "agent", "system_prompt", "timeout_ms"},
		Advice: map[string]string{
			"timeout":      millisecondsHint,
			"check_model":  "a voter has a model; check_model, on the step, is the default of all its voters",
			"check_runner": "a voter has a runner; check_runner, on the step, is the default of all its voters",
		},
	}
	budgetSchema  = yamlfile.Schema{Place: "in budget", Keys: []string{"attempts", "attempts_per_item", "time", "tokens", "cost"}}
	commandSchema = yamlfile.Schema{Place: "on a command", Keys: []string{"run", "use", "expect", "timeout", "retries"}}
	routeSchema   = yamlfile.Schema{Place: "on a route", Keys: []string{"when", "to"}, Advice: map[string]string{"if": "the condition is called when"}}
	listSchema    = yamlfile.Schema{Place: "in for_each", Keys: []string{"checklist", "prd"}}
	modelSchema   = yamlfile.Schema{Place: "in a model", Keys: []string{"providerID", "modelID"}}
)

// misplaced adds to advice a hint for each key of another level that has none.
func misplaced(keys []string, where string, advice map[string]string) map[string]string {
	for _, key := range keys {
		if advice[key] == "" {
			advice[key] = key + " " + where
		}
	}
	return advice
}
