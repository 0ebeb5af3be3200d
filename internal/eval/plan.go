package eval

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ralphflow/ralphflow/internal/driver"
)

// giveUpAfter is how many undecided trials in a row put off the rest of a contender's.
const giveUpAfter = 3

// Progress is told how an evaluation goes.
type Progress interface {
	// Began is called as a trial starts, with the number of trials that are over.
	Began(trial Trial, done, total int)
	// Doing may be called from any goroutine.
	Doing(activity string)
	Ended(Trial)
}

// Plan is every trial of an evaluation, with what is known of it so far.
type Plan struct {
	// Changed names the tasks and contenders whose earlier results no longer count.
	Changed []string

	lab     *Lab
	results *Results
	trials  []planned
}

type planned struct {
	Trial
	task    *Task
	entrant *entrant
}

// Plan checks that each contender can start, and finds what the results file has settled.
// A contender's trials stay together, so that a local model is loaded once.
func (l *Lab) Plan(results *Results, repeat int) (*Plan, error) {
	p := &Plan{lab: l, results: results}
	taskHashes := make([]string, len(l.suite.Tasks))
	for i, task := range l.suite.Tasks {
		var err error
		if taskHashes[i], err = hash(task); err != nil {
			return nil, err
		}
	}
	for _, contender := range l.suite.Contenders {
		e, err := l.suite.enter(contender, l.setup)
		if err != nil {
			return nil, driver.Usagef("contender %s: %w", contender.Name, err)
		}
		for round := 1; round <= repeat; round++ {
			for i := range l.suite.Tasks {
				task := &l.suite.Tasks[i]
				trial := Trial{ID: ID{task.Name, taskHashes[i], e.Name, e.hash, round}, Impossible: task.Impossible, Outcome: Pending}
				if earlier, found := results.trials[trial.ID]; found {
					trial = earlier
				} else {
					p.noteChanges(trial.ID)
				}
				p.trials = append(p.trials, planned{trial, task, &e})
			}
		}
	}
	return p, nil
}

func (p *Plan) noteChanges(id ID) {
	for _, v := range id.versions() {
		if last := p.results.latest[v.name]; last != "" && last != v.hash && !slices.Contains(p.Changed, v.name) {
			p.Changed = append(p.Changed, v.name)
		}
	}
}

// Settled counts the trials that need not be run, and all of them.
func (p *Plan) Settled() (settled, total int) {
	for _, trial := range p.trials {
		if trial.Outcome.decided() {
			settled++
		}
	}
	return settled, len(p.trials)
}

// Run performs the trials that are not settled, and records each as it ends.
func (p *Plan) Run(ctx context.Context, progress Progress) error {
	queue, err := p.queue(ctx, progress)
	if err != nil {
		return err
	}
	done, total := p.Settled()
	streak := map[*entrant]int{}
	for i, next := range queue {
		if streak[next.entrant] >= giveUpAfter {
			continue
		}
		fresh := *next
		fresh.Trial = Trial{ID: next.ID, Impossible: next.Impossible}
		progress.Began(fresh.Trial, done+i, total)
		trial, err := p.lab.try(ctx, fresh, progress)
		if err != nil {
			return fmt.Errorf("%s, under %s: %w", next.Task, next.Contender, err)
		}
		if err := p.results.add(trial); err != nil {
			return err
		}
		next.Trial = trial
		progress.Ended(trial)
		if streak[next.entrant]++; trial.Outcome.decided() {
			streak[next.entrant] = 0
		}
	}
	return nil
}

// queue puts last what was undecided before, so that it cannot hold up the rest again.
func (p *Plan) queue(ctx context.Context, progress Progress) (queue []*planned, err error) {
	vetted := map[*Task]bool{}
	for _, outcome := range []Outcome{Pending, Undecided} {
		for i := range p.trials {
			next := &p.trials[i]
			if next.Outcome != outcome {
				continue
			}
			if queue = append(queue, next); !vetted[next.task] {
				vetted[next.task] = true
				progress.Doing("checking the hidden tests of " + next.Task)
				err = errors.Join(err, p.lab.vet(ctx, *next.task))
			}
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
		}
	}
	if err != nil {
		return nil, driver.Usagef("%w", err)
	}
	return queue, nil
}
