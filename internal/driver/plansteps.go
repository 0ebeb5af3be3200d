package driver

import (
	"cmp"
	"path"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/workflow"
)

// PlannedStep says who and what would work on a step and judge it.
type PlannedStep struct {
	Step string `json:"step"`
	// Doers has more than one where the model moves on with each failure.
	Doers     []PlannedWorker `json:"doers"`
	Verifiers []PlannedWorker `json:"verifiers"`
	Run       string          `json:"run,omitempty"`
	// Require and Verify have the project's commands in place of their names.
	Require      []workflow.Command `json:"require"`
	Verify       []workflow.Command `json:"verify"`
	MaxFailCount int                `json:"max_fail_count"`
}

// PlannedWorker is a runner, its model, and the agent file that it is given.
type PlannedWorker struct {
	Runner string `json:"runner"`
	// Model is provider/model where a route leads there, and empty where the runner chooses.
	Model string `json:"model,omitempty"`
	Agent string `json:"agent,omitempty"`
}

// plannedSteps lists a child's steps under the first step that calls it.
func plannedSteps(start engine.Event) (steps []PlannedStep) {
	top, settings := start.Start.Definition, *start.Settings
	listed := map[string]bool{"": true}
	var list func(w *workflow.Workflow, prefix string, defaults workflow.Verifier)
	list = func(w *workflow.Workflow, prefix string, defaults workflow.Verifier) {
		defaults = w.Verifier.Or(defaults)
		for at, step := range w.Paths() {
			planned := PlannedStep{
				Step: path.Join(prefix, at), Doers: []PlannedWorker{}, Verifiers: []PlannedWorker{}, Run: step.Run,
				Require: spelledOut(step.Require, settings), Verify: spelledOut(step.Verify, settings), MaxFailCount: step.MaxFailCount,
			}
			for failures := range max(len(step.Models), 1) {
				if step.Do != "" {
					planned.Doers = append(planned.Doers, staffOf(top, settings, step, failures, nil))
				}
			}
			for _, voter := range step.Jury(defaults) {
				planned.Verifiers = append(planned.Verifiers, staffOf(top, settings, step, 0, &voter))
			}
			if steps = append(steps, planned); !listed[step.Workflow] {
				listed[step.Workflow] = true
				list(top.Children[step.Workflow], planned.Step, defaults)
			}
		}
	}
	list(top, "", workflow.Verifier{})
	return steps
}

// staffOf asks the engine who does a step, or else who a voter is, by running that step alone up to there.
func staffOf(top *workflow.Workflow, settings engine.Settings, step *workflow.Step, failures int, voter *workflow.Voter) PlannedWorker {
	alone := workflow.Step{
		ID: step.ID, Agent: step.Agent, Runner: step.Runner, Models: step.Models[min(failures, len(step.Models)):],
		OnPass: workflow.Routes{{To: workflow.Done}}, OnFail: workflow.Routes{{To: step.ID}},
	}
	agent := step.Agent
	if voter != nil {
		alone.Voters, agent = []workflow.Voter{*voter}, voter.Agent
	}
	definition := &workflow.Workflow{Steps: []workflow.Step{alone}, Agents: top.Agents}
	settings.Budget = workflow.Budget{Attempts: 1}
	state, _ := engine.Apply(engine.State{}, engine.Event{Type: engine.WorkflowStart, Start: &engine.Start{Definition: definition}, Settings: &settings})
	state, _ = engine.Apply(state, engine.Pending(state)[0].Event)
	if voter != nil {
		state, _ = engine.Apply(state, engine.Pending(state)[0].Result(engine.DoneDetected))
	}
	worker := engine.Pending(state)[0].Worker
	if route, routed := settings.Routes[worker.Model]; routed && settings.Routed(worker) {
		worker.Model = route.Provider + "/" + route.Model
	}
	return PlannedWorker{worker.Runner, worker.Model, agent}
}

func spelledOut(commands []workflow.Command, settings engine.Settings) []workflow.Command {
	commands = append([]workflow.Command{}, commands...)
	for i, command := range commands {
		commands[i].Run = cmp.Or(command.Run, settings.Commands[command.Use])
	}
	return commands
}
