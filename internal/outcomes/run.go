// Package outcomes reads from runs' logs how each piece of work turned out, and sums that up.
package outcomes

import (
	"cmp"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/ledger"
	"github.com/ralphflow/ralphflow/internal/terms"
	"github.com/ralphflow/ralphflow/workflow"
)

// MaxText is how many bytes of a task or of a step's text are compared with others.
const MaxText = 2000

// Run is what a run's log says of its work.
type Run struct {
	ID, Workflow string
	// Task, like every text here, is kept as its set of terms.
	Task   []string
	Status engine.Status
	// Unverified is set if any step passed with nothing to check it.
	Unverified bool
	// Local is set for a run that has its master here. Anybody could have written the others.
	Local bool
	// Steps has the StepText of each path that has a job.
	Steps map[string][]string
	Jobs  []Job
	// Spent has all of its model calls, on whichever machine they were made.
	Spent []Spending `json:",omitempty"`
}

// Spending is one model's calls in a quarter of an hour, which is within one day in every time zone.
type Spending struct {
	From  time.Time
	Model string
	ledger.Sum
}

func (r *Run) spend(at time.Time, model string, usage engine.Usage) {
	from := at.UTC().Truncate(15 * time.Minute)
	for i := len(r.Spent) - 1; i >= 0 && r.Spent[i].From.Equal(from); i-- {
		if s := &r.Spent[i]; s.Model == model {
			s.Sum = s.Plus(ledger.SumOf(usage))
			return
		}
	}
	r.Spent = append(r.Spent, Spending{from, model, ledger.SumOf(usage)})
}

// Job is all of a run's attempts at one step, or at one branch of it.
type Job struct {
	Step string
	// Item is that of the nearest for_each.
	Item  []string `json:",omitempty"`
	Agent string   `json:",omitempty"`
	Began time.Time
	// Result is that of the first verdict, and Model the one whose work that was on.
	Result Result `json:",omitempty"`
	Model  string `json:",omitempty"`
	// Efforts has each model's part, verifiers' too. Attempts that had no model are under "".
	Efforts map[string]Effort
}

// Result is empty while there is no verdict, as for the loser of a race.
type Result string

// The results.
const (
	FirstTime Result = "first_time"
	Failed    Result = "failed"
	// Rejected replaces a pass that a person then refused at a gate.
	Rejected   Result = "rejected"
	Unverified Result = "unverified"
)

// Effort is attempts made and calls paid for.
type Effort struct {
	Attempts int `json:"attempts"`
	ledger.Sum
}

func (e Effort) plus(other Effort) Effort {
	return Effort{e.Attempts + other.Attempts, e.Plus(other.Sum)}
}

// StepText is what a step asks for.
func StepText(step *workflow.Step) string {
	return clip.Head(strings.TrimSpace(step.Desc+"\n"+step.Do), MaxText)
}

func termsOf(text string) []string { return terms.Set(clip.Head(text, MaxText)) }

// attempt is one of a job's.
type attempt struct {
	job *entry
	// model is the last that answered its DO.
	model string
}

// entry is a job while its run is being read.
type entry struct {
	Job
	// wraps is set for a step that only holds others, and so has no attempts or verdict of its own.
	wraps bool
	// next leads to the jobs inside this one.
	next map[place]*entry
}

// place finds a job within the one that fans out or calls it, whichever attempt of that it is in.
type place struct {
	step, branch string
	item         engine.Item
}

// reading is a run whose log is being gone through.
type reading struct {
	run Run
	// forks has the job that each branch is inside.
	forks    map[string]*entry
	entries  []*entry
	attempts map[int]*attempt
}

// read folds a run's log.
func read(store artifacts.Store, id string) (Run, error) {
	r := reading{run: Run{ID: id, Steps: map[string][]string{}}, forks: map[string]*entry{"": {}}, attempts: map[int]*attempt{}}
	reader, before := store.Reader(id), engine.State{}
	for e, err := range reader.Events() {
		if err != nil {
			return Run{}, err
		}
		r.add(e, before, reader.State())
		before = reader.State()
	}
	r.run.Workflow, r.run.Task, r.run.Status = before.Start.Workflow, termsOf(before.Start.Task), before.Status
	for _, a := range r.attempts {
		if !a.job.wraps {
			a.job.spend(a.model, Effort{Attempts: 1})
		}
	}
	for _, job := range r.entries {
		if !job.wraps {
			r.run.Jobs = append(r.run.Jobs, job.Job)
		}
	}
	return r.run, nil
}

func (r *reading) add(e engine.Event, before, after engine.State) {
	if e.Type == engine.StepStart {
		r.begin(e, before)
	}
	if e.Type == engine.ModelCall {
		r.run.spend(e.Time, modelName(cmp.Or(e.Fallback, e.Model), after.Settings), *e.Usage)
	}
	r.run.Unverified = r.run.Unverified || e.Outcome == engine.Unverified
	a := r.attempts[e.Attempt]
	switch {
	case a == nil:
	case e.Type == engine.BranchStart:
		r.forks[e.Branch] = a.job
	case e.Type == engine.ModelCall:
		model := modelName(cmp.Or(e.Fallback, e.Model), after.Settings)
		a.job.spend(model, Effort{Sum: ledger.SumOf(*e.Usage)})
		if thread, live := after.In(e.Branch); live && thread.Attempt.ID == e.Attempt && thread.Attempt.Stage == engine.StageDo {
			a.model = model
		}
	case a.model == "" && (e.Type == engine.DoneDetected || e.Type == engine.DoStopped):
		a.model = silentWorker(e, before)
	case e.Type == engine.CheckResult && a.job.Result == "":
		a.job.Model = a.model
		a.job.Result = map[engine.Outcome]Result{engine.Passed: FirstTime, engine.Failed: Failed, engine.Unverified: Unverified}[e.Outcome]
	case e.Outcome == engine.Rejected:
		if a.job.Result == "" {
			a.job.Result, a.job.Model = Rejected, a.model
		}
		a.job.reject()
	}
}

// begin goes by the state before the attempt, which may at once enter a sub-workflow.
func (r *reading) begin(e engine.Event, before engine.State) {
	thread, _ := before.In(e.Branch)
	parent := r.forks[e.Branch]
	if n := len(thread.Callers); n > 0 {
		parent = r.attempts[thread.Callers[n-1].ID].job
	}
	at := place{e.Step, thread.Branch.Name, thread.Branch.Item}
	if parent.next[at] == nil {
		chain := before.Start.Definition.Follow(e.Step)
		step := chain[len(chain)-1].Step
		job := &entry{wraps: wraps(step, thread.Branch.Body && thread.Branch.Step == e.Step), Job: Job{
			Step: e.Step, Item: termsOf(at.item.Name), Agent: step.Agent, Began: e.Time, Efforts: map[string]Effort{},
		}}
		if parent.next == nil {
			parent.next = map[place]*entry{}
		}
		parent.next[at], r.entries = job, append(r.entries, job)
		if _, known := r.run.Steps[e.Step]; !known {
			r.run.Steps[e.Step] = termsOf(StepText(step))
		}
	}
	r.attempts[e.Attempt] = &attempt{job: parent.next[at]}
}

func wraps(step *workflow.Step, inBody bool) bool {
	if (step.ForEach != nil || step.Race > 0) && !inBody {
		return true
	}
	return step.Do == "" && step.Run == "" && len(step.Verify) == 0 && len(step.Jury(workflow.Verifier{})) == 0
}

func (e *entry) spend(model string, effort Effort) { e.Efforts[model] = e.Efforts[model].plus(effort) }

// reject takes back the passes of a job and of those inside it.
func (e *entry) reject() {
	if e.Result == FirstTime || e.Result == Unverified {
		e.Result = Rejected
	}
	for _, inner := range e.next {
		inner.reject()
	}
}

// modelName is the same in every run, whatever model_map called the model.
func modelName(name string, settings engine.Settings) string {
	if route, routed := settings.Routes[name]; routed {
		return route.Provider + "/" + route.Model
	}
	return name
}

// silentWorker names a runner that did a DO and reported no call.
func silentWorker(e engine.Event, before engine.State) string {
	for _, task := range engine.Pending(before) {
		if task.ID.Kind == engine.Do && task.ID.Attempt == e.Attempt && task.Step.Do != "" && task.Runner != workflow.BuiltinRunner {
			return task.Runner
		}
	}
	return ""
}
