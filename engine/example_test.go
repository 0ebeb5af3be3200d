package engine_test

import (
	"fmt"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/workflow"
)

// A driver answers each pending task with an event. This one fails the first check.
func Example() {
	definition, err := workflow.Parse("w.yaml", []byte("steps: [{id: build, do: Build it., verify: make test}]"))
	if err != nil {
		panic(err)
	}
	state, _ := engine.Apply(engine.State{}, engine.Event{
		Type: engine.WorkflowStart, Start: &engine.Start{Run: "r", Definition: definition}, Settings: &engine.Settings{Budget: definition.Budget},
	})
	verdicts := []engine.Outcome{engine.Failed, engine.Passed}
	for tasks := engine.Pending(state); len(tasks) > 0; tasks = engine.Pending(state) {
		task, event := tasks[0], tasks[0].Event // A Record task is a decision, and brings its own event.
		switch task.ID.Kind {
		case engine.Do:
			event = task.Result(engine.DoneDetected)
		case engine.Verify:
			event = task.Result(engine.VerifyResult)
			event.Outcome, verdicts = verdicts[0], verdicts[1:]
		}
		if state, _ = engine.Apply(state, event); event.Type == engine.CheckResult {
			fmt.Println(event.Step, "attempt", event.Attempt, event.Outcome)
		}
	}
	fmt.Println(state.Status)
	// Output:
	// build attempt 1 failed
	// build attempt 2 passed
	// completed
}
