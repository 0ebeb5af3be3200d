package driver

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/phase"
	"github.com/ralphflow/ralphflow/internal/proc"
	"github.com/ralphflow/ralphflow/workflow"
)

// Proof is what verifying a completed run found.
type Proof struct {
	// SameTree is whether the project's files are the ones that passed.
	SameTree bool
	// Unverified names the run's last step if nothing judged it, at any level.
	Unverified string
	// Differences is known only where the run's checkpoints are.
	Differences []checkpoint.Change
	// Results has one VerifyResult for each last step, at any level, that has commands.
	Results []engine.Event
}

// Verify compares the project with what a completed run passed on, and runs its
// last step's commands again.
func (p *Project) Verify(ctx context.Context, state engine.State) (proof Proof, err error) {
	if state.Status != engine.Completed {
		return proof, fmt.Errorf("run %s is %s, so no tree has passed. See where it is: ralphflow status %[1]s", state.Start.Run, state.Status)
	}
	proof.Unverified = unverifiedEnd(state)
	merged, err := p.mergedBranches(state.Start.Run)
	if err != nil {
		return proof, err
	}
	setup, err := p.Setup()
	if err != nil {
		return proof, err
	}
	watchdog, err := proc.StartWatchdog()
	if err != nil {
		return proof, err
	}
	defer watchdog.Close()
	secrets := newSecrets(p.env, setup, p.Root)
	err = p.repo.Scratch(ctx, func(store *checkpoint.Store, dir string) (err error) {
		if state.Tree, err = store.Snapshot(ctx); err != nil {
			return err
		}
		present, err := store.WithoutCaches(ctx, state.Tree)
		if err != nil {
			return err
		}
		proof.SameTree = present == state.Committable
		if diff, err := store.Diff(ctx, state.Committable, present); err == nil {
			proof.Differences = diff.Changes
		}
		performer := &phase.Performer{
			Repo: p.repo, Checkpoints: store, Home: dir, Scratch: dir, Env: p.commandEnv(secrets), Watchdog: watchdog,
			Redact: secrets.redact, Activity: func(agent.Activity) {},
		}
		for _, thread := range merged.lastChecks(state) {
			base := thread.Attempt.Base
			if thread.Tree = state.Tree; !p.repo.Has(ctx, base) {
				base = state.Tree
			}
			result, err := performer.Reverify(ctx, thread, thread.Attempt.Step, base)
			if len(result.Commands) > 0 || result.Outcome == engine.Failed {
				proof.Results = append(proof.Results, result)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return proof, err
}

func unverifiedEnd(state engine.State) (step string) {
	for a := &state.Attempt; a != nil; a = a.Child {
		if step = a.Step; state.Steps[step].Outcome == engine.Passed {
			return ""
		}
	}
	return step
}

// mergedBranches has how each branch of a parallel step last ended. A state keeps only the one that was merged last.
type mergedBranches map[branchPlace]engine.Thread

// branchPlace is a branch's step, and the id of the branch that its parallel step ran in.
type branchPlace struct{ within, step string }

func (p *Project) mergedBranches(run string) (mergedBranches, error) {
	merged, reader := mergedBranches{}, p.Runs.Reader(run)
	for event, err := range reader.Events() {
		if err != nil {
			return nil, err
		}
		if event.Type != engine.MergeResult && event.Type != engine.BranchEnd {
			continue
		}
		for above := range reader.State().Threads() {
			if fan := above.Attempt.Fan; fan != nil && fan.Last != nil && !fan.Last.Branch.Body {
				merged[branchPlace{above.Branch.ID, fan.Last.Branch.Step}] = *fan.Last
			}
		}
	}
	return merged, nil
}

// lastChecks returns the state at each attempt whose commands a completed run's pass rests on. Of a parallel
// step, that is every branch. Of a for_each, it is the last item, or every item if its commands ask which it is.
func (m mergedBranches) lastChecks(state engine.State) (all []engine.State) {
	a := state.Attempt
	if a.Fan == nil || len(state.Step().Parallel) > 0 {
		all = append(all, state)
	}
	if a.Child != nil {
		state.Attempt = *a.Child
		return append(all, m.lastChecks(state)...)
	}
	if a.Fan == nil || a.Fan.Last == nil {
		return all
	}
	if branches := state.Step().Parallel; len(branches) > 0 {
		for _, branch := range branches {
			inner, ended := state, false
			if inner.Thread, ended = m[branchPlace{state.Branch.ID, a.Step + "/" + branch.ID}]; ended {
				all = append(all, m.lastChecks(inner)...)
			}
		}
		return all
	}
	isForEach := state.Step().ForEach != nil
	state.Thread = *a.Fan.Last
	for _, last := range m.lastChecks(state) {
		namesItem := func(c workflow.Command) bool {
			return strings.Contains(c.Run+state.Settings.Commands[c.Use], "RALPHFLOW_ITEM")
		}
		if !isForEach || last.Branch.ID != state.Branch.ID || !slices.ContainsFunc(last.Step().Verify, namesItem) {
			all = append(all, last)
			continue
		}
		for _, last.Branch.Item = range a.Fan.Items {
			all = append(all, last)
		}
	}
	return all
}
