package driver

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/memory"
	"github.com/ralphflow/ralphflow/internal/phase"
)

// Plan is what a run would be started with.
type Plan struct {
	Workflow string `json:"workflow"`
	Task     string `json:"task"`
	// Start.Definition has the agents that were chosen.
	Start    engine.Start      `json:"-"`
	Settings engine.Settings   `json:"settings"`
	Vars     map[string]string `json:"vars"`
	Steps    []PlannedStep     `json:"steps"`
	// FirstPrompt is nil if it cannot be known before work is done.
	FirstPrompt *Prompt `json:"first_prompt"`
	// Notes say how a real run may differ.
	Notes []string `json:"notes"`
}

// Prompt is what opens a DO.
type Prompt struct {
	Step         string `json:"step"`
	Instructions string `json:"instructions"`
	Text         string `json:"text"`
}

// Plan refuses what Start would, and otherwise says what it would do. It calls no model,
// runs none of the project's commands and records no run. For a cluster, where
// a worker's configuration decides, what is wrong with this machine's is only a note.
func (p *Project) Plan(ctx context.Context, order Order, onCluster bool) (plan Plan, err error) {
	start, err := p.describe(order)
	if err != nil {
		return plan, err
	}
	setup, err := p.Setup()
	if err != nil {
		return plan, err
	}
	plan.Notes = []string{}
	if setup.Embedder != nil {
		setup.Embedder = nil
		plan.note("The embedding model was not asked, so a real run may recall other notes, and choose otherwise for `agent: auto`.")
	}
	secrets, err := p.staff(ctx, setup, &start)
	if err != nil {
		return plan, err
	}
	settings, problems := setup.Settings(start.Definition, order.Choices)
	if onCluster {
		plan.note("Models, runners and commands are shown as this machine has them. A worker's configuration decides.")
	} else if len(problems) > 0 {
		return plan, UsageError{errors.Join(append(problems, blameRouting(start)...)...)}
	}
	event, err := p.admit(ctx, start, settings, secrets)
	if err != nil {
		return plan, err
	}
	if !onCluster {
		if _, err := probeSandbox(ctx, setup, start.Definition); err != nil {
			return plan, err
		}
	}
	if start.PR {
		plan.note("Each step that passes would be committed, and the branch pushed as a draft pull request.")
	} else if start.Commit {
		plan.note("Each step that passes would be committed.")
	}
	if err := missingGH(start); err != nil {
		plan.note("%v", err)
	}
	if order.Worktree {
		plan.note("Lists and notes were read from this folder. The run would start from HEAD, in a folder of its own.")
	}
	plan.Workflow, plan.Task, plan.Vars, plan.Start, plan.Settings = start.Workflow, start.Task, start.Definition.Vars, start, settings
	plan.Steps = plannedSteps(event)
	thread, found := plan.findFirstPrompt(&phase.Performer{Repo: p.repo, Redact: secrets.redact}, event)
	if found && !setup.NoMemory {
		if notes, err := recallFromCopy(ctx, p.memory(setup, secrets), thread); err != nil {
			plan.note("Memory is not working: %v", err)
		} else if notes != "" {
			plan.FirstPrompt.Text += "\n\n" + notes
		}
	}
	return plan, ctx.Err()
}

func (plan *Plan) note(format string, args ...any) {
	plan.Notes = append(plan.Notes, fmt.Sprintf(format, args...))
}

// findFirstPrompt takes the engine up to its first DO by an agent, supposing that every command passes.
func (plan *Plan) findFirstPrompt(performer *phase.Performer, e engine.Event) (thread engine.State, found bool) {
	const mostAttempts = 1000
	var state engine.State
	for skipped := false; state.Attempts < mostAttempts; {
		state, _ = engine.Apply(state, e)
		tasks := engine.Pending(state)
		if len(tasks) == 0 {
			break
		}
		task := tasks[0]
		thread, _ = state.In(task.In)
		passed := func(kind engine.EventType) engine.Event {
			e := task.Result(kind)
			e.Outcome = engine.Passed
			return e
		}
		switch kind := task.ID.Kind; {
		case kind == engine.Record:
			e = task.Event
		case kind == engine.Require:
			e = passed(engine.RequireResult)
		case kind == engine.Checkout:
			e = passed(engine.BranchReady)
		case kind == engine.Verify:
			e = passed(engine.VerifyResult)
		case kind == engine.Merge:
			e = task.Result(engine.MergeResult)
			e.Outcome = engine.Merged
		case kind == engine.List:
			e = performer.PreviewItems(thread, task)
		case kind == engine.Do && task.Step.Do != "":
			if skipped {
				plan.note("Commands come before the first prompt. It is shown as if they had passed and changed no file.")
			}
			plan.FirstPrompt = &Prompt{Step: task.Attempt.Step}
			plan.FirstPrompt.Instructions, plan.FirstPrompt.Text = performer.PreviewDo(thread, task)
			return thread, true
		case kind == engine.Do && len(task.Step.Outputs) == 0:
			e, skipped = task.Result(engine.DoneDetected), true
		default:
			plan.note("The first prompt depends on what step %s does.", task.Attempt.Step)
			return thread, false
		}
	}
	if state.Status == engine.Paused {
		plan.note("As things are, the run would pause at step %s (%s) before any prompt. %s", state.Focus().Attempt.Step, state.Hold.Reason, state.Hold.Detail)
	} else {
		plan.note("If its commands pass, the run prompts no agent.")
	}
	return thread, false
}

// recallFromCopy leaves the store's index as it is.
func recallFromCopy(ctx context.Context, store memory.Store, thread engine.State) (prompt string, err error) {
	if store.Empty() {
		return "", nil
	}
	home := store.Home
	if store.Home, err = os.MkdirTemp("", "ralphflow-memory-"); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(store.Home)) }()
	if err := os.CopyFS(store.Home, os.DirFS(home)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if err := store.Refresh(ctx); err != nil {
		return "", err
	}
	found, err := store.Recall(ctx, memory.NeedOf(thread))
	return found.Prompt(), err
}
