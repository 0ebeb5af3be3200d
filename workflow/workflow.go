// Package workflow turns YAML into a checked graph of DO→CHECK steps, or into
// a list of everything that is wrong with the file.
package workflow

// Done is the target that ends a workflow.
const Done = "done"

// The runners that are not programs.
const (
	// BuiltinRunner is ralphflow's own agent.
	BuiltinRunner = "builtin"
	// HostRunner is the conversation that a run was started from. It never verifies.
	HostRunner = "host"
)

// Workflow is a checked definition with every default filled in. Its JSON form
// uses the keys of the file, and is itself a valid workflow. Its methods only
// read it, and may be called from many goroutines.
type Workflow struct {
	// Description is the file's, or else the first step's Desc.
	Description string `json:"description,omitempty"`
	// NeedsTask makes start refuse an empty task.
	NeedsTask bool `json:"needs_task,omitempty"`
	// Vars has, by name, the values that prompts, conditions and commands can read.
	Vars map[string]string `json:"vars,omitempty"`
	// ManualPhase lists the gates "STEP.do" and "STEP.check".
	ManualPhase []string `json:"manual_phase,omitempty"`
	// ManualStep lists the steps that wait for approval once they have passed.
	ManualStep []string `json:"manual_step,omitempty"`
	// Budget counts only in the workflow that a run is started with.
	Budget Budget `json:"budget"`
	// StallAfter is how many failures of a step on one tree pause the run; 0 is never.
	StallAfter int `json:"stall_after"`
	// Verifier holds the defaults of its verifiers, and of its children's.
	Verifier Verifier `json:"adversarial_check,omitzero"`
	// Steps is never empty. A run starts at the first.
	Steps []Step `json:"steps"`
	// Children has, by name, every workflow that the top one calls at any depth.
	// Library.Load fills it in, and Parse does not.
	Children map[string]*Workflow `json:"x-children,omitempty"`
	// Agents has, by name, those that it and its children name. Library.Load fills it in too.
	Agents map[string]Agent `json:"x-agents,omitempty"`
}

// Budget limits a whole run. Only Attempts is always set; zero is no limit.
type Budget struct {
	// Attempts counts those of every step and branch.
	Attempts int `json:"attempts"`
	// AttemptsPerItem adds to Attempts for each item, the first time that a for_each lists any.
	AttemptsPerItem int `json:"attempts_per_item,omitempty"`
	// Time counts what is spent running, without pauses.
	Time Duration `json:"time,omitempty"`
	// Tokens counts input and output.
	Tokens int `json:"tokens,omitempty"`
	// Cost is in US dollars.
	Cost float64 `json:"cost,omitempty"`
}

// Verifier says who judges. What it leaves empty is inherited.
type Verifier struct {
	// Model, Runner and Agent are names, as on a Step.
	Model  string `json:"model,omitempty"`
	Runner string `json:"runner,omitempty"`
	Agent  string `json:"agent,omitempty"`
	// SystemPrompt replaces the default instructions.
	SystemPrompt string `json:"system_prompt,omitempty"`
	// TimeoutMS limits one vote, in milliseconds, and is at most an hour.
	TimeoutMS int `json:"timeout_ms,omitempty"`
}

// Voter is one verifier and its criterion.
type Voter struct {
	// Check is what it judges, and never empty.
	Check string `json:"check"`
	Verifier
}

// Step is a piece of work and the way it is judged. It has Do, Run, Workflow or Parallel.
type Step struct {
	// ID is unique in its workflow, parallel branches included. Desc says in a line what it is for.
	ID   string `json:"id"`
	Desc string `json:"desc,omitempty"`
	// Do is the agent's prompt.
	Do string `json:"do,omitempty"`
	// Run is a shell command that takes the agent's place.
	Run string `json:"run,omitempty"`
	// Workflow names a child that takes the agent's place, with Inputs in its task.
	Workflow string            `json:"workflow,omitempty"`
	Inputs   map[string]string `json:"inputs,omitempty"`
	// Input and Output say in words what the step starts from, and what it is to leave.
	Input  string `json:"input,omitempty"`
	Output string `json:"output,omitempty"`
	// Outputs are the values that its DO must write, for later steps to use.
	Outputs Outputs `json:"outputs,omitempty"`
	// ForEach does and judges the step once for each item.
	ForEach *List `json:"for_each,omitempty"`
	// Parallel are branches that take the agent's place. The step's own checks judge them merged.
	Parallel []Step `json:"parallel,omitempty"`
	// MaxParallel is how many items or branches may be under way at once.
	MaxParallel int `json:"max_parallel,omitempty"`
	// Race is a number of tries side by side, of which the first to pass is kept.
	Race int `json:"race,omitempty"`
	// Require must hold once before the step's first DO.
	Require []Command `json:"require,omitempty"`
	// Verify must hold after each DO.
	Verify []Command `json:"verify,omitempty"`
	// Check is what the verifier judges.
	Check string `json:"check,omitempty"`
	// Voters take the place of Check, and must all pass.
	Voters []Voter `json:"check_voting,omitempty"`
	// Protect has globs, from the project's root, of files that must not change.
	Protect []string `json:"protect,omitempty"`
	// ProtectTests adds the project's tests and what decides how they run.
	ProtectTests bool `json:"protect_tests,omitempty"`
	// OnPass leads to a step or to Done, and OnFail to a step. A branch of Parallel has neither.
	OnPass Routes `json:"on_pass,omitempty"`
	OnFail Routes `json:"on_fail,omitempty"`
	// MaxFailCount is the number of failures since it last passed at which it is not tried again. It is at least 1.
	MaxFailCount int `json:"max_fail_count"`
	// Reset gives every attempt a fresh context.
	Reset bool `json:"reset,omitempty"`
	// Models moves on by one at each failure and stays on the last.
	Models []string `json:"model,omitempty"`
	// CheckModel is the model of each verifier that names none.
	CheckModel string `json:"check_model,omitempty"`
	// Runner does the work, and CheckRunner verifies it.
	Runner      string `json:"runner,omitempty"`
	CheckRunner string `json:"check_runner,omitempty"`
	// Agent names the one that does the work, or is AutoAgent.
	Agent string `json:"agent,omitempty"`
	// Dir is the working folder: slash-separated and inside the project.
	Dir string `json:"dir,omitempty"`
	// Timeout limits one DO. A step that calls a workflow has none.
	Timeout Duration `json:"timeout,omitempty"`
}

// Command is a shell command whose result decides something. It has Run or Use.
type Command struct {
	// Run is shell text.
	Run string `json:"run,omitempty"`
	// Use names one of the project's commands, such as "test".
	Use string `json:"use,omitempty"`
	// Expect is never empty.
	Expect Expect `json:"expect"`
	// Timeout limits one try.
	Timeout Duration `json:"timeout"`
	// Retries is how many more tries a flaky command gets.
	Retries int `json:"retries,omitempty"`
}

// Expect is the result that satisfies a Command.
type Expect string

// The results that a Command can expect.
const (
	ExpectPass Expect = "pass"
	ExpectFail Expect = "fail"
)

// Step returns the one of Steps with the given id, or nil. Follow also finds parallel branches.
func (w *Workflow) Step(id string) *Step { return stepAmong(w.Steps, id) }

func stepAmong(steps []Step, id string) *Step {
	for i := range steps {
		if steps[i].ID == id {
			return &steps[i]
		}
	}
	return nil
}
