package engine

import (
	"cmp"
	"path"
	"slices"

	"github.com/ralphflow/ralphflow/workflow"
)

// Worker is a runner and the model that it is given.
type Worker struct {
	// Runner is workflow.BuiltinRunner, workflow.HostRunner, an agent CLI or a key of Settings.Runners.
	Runner string
	// Model is empty where the runner chooses, or where one is needed and there is none.
	Model string
}

// Workers lists, sorted, every runner and model that a task can have in a run of definition.
func Workers(definition *workflow.Workflow, settings Settings) []Worker {
	type use struct {
		workflow *workflow.Workflow
		defaults workflow.Verifier
		apart    bool
	}
	var workers []Worker
	seen := map[use]bool{}
	var visit func(use)
	visit = func(u use) {
		if u.workflow == nil || seen[u] {
			return
		}
		seen[u] = true
		defaults := u.workflow.Verifier.Or(u.defaults)
		apart := map[string]bool{".": u.apart}
		for at, step := range u.workflow.Paths() {
			step := staffed(definition, step)
			apart[at] = apart[path.Dir(at)] || step.Concurrent()
			// The checks of a parallel step are made once its branches have come back.
			settings := settings.in(apart[path.Dir(at)] || (step.Concurrent() && len(step.Parallel) == 0))
			for failures := range max(len(step.Models), 1) {
				if step.Do != "" {
					workers = append(workers, settings.doer(step, failures))
				}
				for _, voter := range step.Jury(defaults) {
					workers = append(workers, settings.verifier(seated(definition, voter), step, failures))
				}
			}
			visit(use{definition.Children[step.Workflow], defaults, apart[at]})
		}
	}
	visit(use{workflow: definition})
	slices.SortFunc(workers, func(a, b Worker) int { return cmp.Or(cmp.Compare(a.Runner, b.Runner), cmp.Compare(a.Model, b.Model)) })
	return slices.Compact(workers)
}

// Models lists every name that needs a Route in a run of definition. The empty
// name is among them if one is needed and none is chosen.
func Models(definition *workflow.Workflow, settings Settings) []string {
	var names []string
	for _, worker := range Workers(definition, settings) {
		if settings.Routed(worker) {
			names = append(names, worker.Model)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// in returns the settings for a branch that works apart from the project's folder, where a host's conversation cannot follow.
func (s Settings) in(apart bool) Settings {
	if apart {
		s.Host = ""
	}
	return s
}

// Routed reports whether a worker's calls take one of the Routes, and not its runner's own login.
func (s Settings) Routed(w Worker) bool {
	return w.Runner == workflow.BuiltinRunner || s.routable(w.Model)
}

func (s Settings) routable(model string) bool {
	return model != "" && !slices.Contains(s.RunnerModels, model)
}

// staffed returns a step with its agent's runner and model where it has none of its own.
func staffed(definition *workflow.Workflow, step *workflow.Step) *workflow.Step {
	agent, named := definition.Agents[step.Agent]
	if !named {
		return step
	}
	filled := *step
	runner, model := beneath(step.Runner, agent)
	if filled.Runner = runner; len(step.Models) == 0 && model != "" {
		filled.Models = []string{model}
	}
	return &filled
}

// seated is staffed for a voter.
func seated(definition *workflow.Workflow, voter workflow.Voter) workflow.Voter {
	runner, model := beneath(voter.Runner, definition.Agents[voter.Agent])
	voter.Runner, voter.Model = runner, cmp.Or(voter.Model, model)
	return voter
}

// beneath returns what an agent adds to a workflow's choice of runner. A model
// that it names for a runner of its own is not handed to another.
func beneath(chosen string, agent workflow.Agent) (runner, model string) {
	if runner = cmp.Or(chosen, agent.Runner); agent.Runner == "" || agent.Runner == runner {
		model = agent.Model
	}
	return runner, model
}

func (s Settings) doer(step *workflow.Step, failures int) Worker {
	switch runner := s.chosenRunner(step); {
	case runner == workflow.HostRunner:
		return Worker{Runner: runner}
	case len(step.Models) > 0:
		return s.worker(runner, s.doModel(step, failures))
	default:
		return s.worker(runner, s.handOn(s.Model, s.Runner, runner))
	}
}

func (s Settings) verifier(voter workflow.Voter, step *workflow.Step, failures int) Worker {
	doRunner, doModel := s.chosenRunner(step), s.doModel(step, failures)
	runner := cmp.Or(voter.Runner, s.CheckRunner, doRunner)
	if runner == workflow.HostRunner {
		runner = s.Host
		if s.routable(cmp.Or(voter.Model, s.CheckModel, doModel, s.DefaultModel)) {
			runner = workflow.BuiltinRunner
		}
	}
	owner := cmp.Or(doRunner, s.DefaultRunner, workflow.BuiltinRunner)
	if len(step.Models) == 0 && s.Runner != "" {
		owner = s.Runner
	}
	return s.worker(runner, cmp.Or(voter.Model, s.handOn(s.CheckModel, s.CheckRunner, runner), s.handOn(doModel, owner, runner)))
}

// chosenRunner is empty if nobody chose one. Without a host, "host" chooses nothing.
func (s Settings) chosenRunner(step *workflow.Step) string {
	for _, name := range []string{step.Runner, s.Runner} {
		if name != "" && (name != workflow.HostRunner || s.Host != "") {
			return name
		}
	}
	return ""
}

func (s Settings) doModel(step *workflow.Step, failures int) string {
	if len(step.Models) == 0 {
		return s.Model
	}
	return step.Models[min(failures, len(step.Models)-1)]
}

// handOn returns a model that was chosen for one runner, unless it would mean nothing to another.
func (s Settings) handOn(model, from, to string) string {
	if from == workflow.HostRunner {
		from = cmp.Or(s.Host, from)
	}
	if s.routable(model) || from == "" || from == cmp.Or(to, s.DefaultRunner, workflow.BuiltinRunner) {
		return model
	}
	return ""
}

// worker fills in what nobody chose.
func (s Settings) worker(runner, model string) Worker {
	if runner == "" && !s.routable(model) {
		runner = s.DefaultRunner
	}
	if runner = cmp.Or(runner, workflow.BuiltinRunner); runner == workflow.BuiltinRunner {
		model = cmp.Or(model, s.DefaultModel)
	}
	return Worker{runner, model}
}

// jury returns the present step's verifiers. Each setting comes from the
// nearest workflow that has it.
func (s State) jury() []workflow.Voter {
	if s.delegates() {
		return nil
	}
	var defaults workflow.Verifier
	for _, link := range s.chain() {
		defaults = link.Workflow.Verifier.Or(defaults)
	}
	return s.Step().Jury(defaults)
}
