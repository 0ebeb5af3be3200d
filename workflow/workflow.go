// Package workflow turns YAML into a checked graph of DO→CHECK steps, or into
// a list of everything that is wrong with the file.
package workflow

import "time"

// Done is the target that ends a workflow.
const Done = "done"

// Workflow is a checked definition with every default filled in. Its JSON form
// uses the keys of the file, and is itself a valid workflow.
type Workflow struct {
	Description string `json:"description,omitempty"`
	// NeedsTask makes start refuse an empty task.
	NeedsTask bool              `json:"needs_task,omitempty"`
	Vars      map[string]string `json:"vars,omitempty"`
	// ManualPhase lists the gates "STEP.do" and "STEP.check".
	ManualPhase []string `json:"manual_phase,omitempty"`
	// ManualStep lists the steps that wait for approval once they have passed.
	ManualStep []string `json:"manual_step,omitempty"`
	Budget     Budget   `json:"budget"`
	// Steps is never empty. A run starts at the first.
	Steps []Step `json:"steps"`
}

// Budget limits a whole run.
type Budget struct {
	Attempts int `json:"attempts"`
}

// Step is a piece of work and the way it is judged. It has Do or Run.
type Step struct {
	ID   string `json:"id"`
	Desc string `json:"desc,omitempty"`
	// Do is the agent's prompt.
	Do string `json:"do,omitempty"`
	// Run is a shell command that takes the agent's place.
	Run    string `json:"run,omitempty"`
	Input  string `json:"input,omitempty"`
	Output string `json:"output,omitempty"`
	// Require must hold once before the step's first DO.
	Require []Command `json:"require,omitempty"`
	// Verify must hold after each DO.
	Verify []Command `json:"verify,omitempty"`
	// Check is what the verifier judges.
	Check string `json:"check,omitempty"`
	// OnPass is a step's id or Done.
	OnPass string `json:"on_pass"`
	// OnFail is a step's id.
	OnFail       string `json:"on_fail"`
	MaxFailCount int    `json:"max_fail_count"`
	// Reset gives every attempt a fresh context.
	Reset bool `json:"reset,omitempty"`
	// Models moves on by one at each failure and stays on the last.
	Models     []string `json:"model,omitempty"`
	CheckModel string   `json:"check_model,omitempty"`
	// Dir is the working folder: slash-separated and inside the project.
	Dir string `json:"dir,omitempty"`
	// Timeout limits one DO.
	Timeout Duration `json:"timeout"`
}

// Command is a shell command whose result decides something. It has Run or Use.
type Command struct {
	Run string `json:"run,omitempty"`
	// Use names one of the project's commands, such as "test".
	Use     string   `json:"use,omitempty"`
	Expect  Expect   `json:"expect"`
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

// Duration is a time.Duration that is written as text, such as "5m".
type Duration time.Duration

// Step returns the step with the given id, or nil.
func (w *Workflow) Step(id string) *Step {
	for i := range w.Steps {
		if w.Steps[i].ID == id {
			return &w.Steps[i]
		}
	}
	return nil
}
