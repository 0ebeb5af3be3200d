package phase

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/proc"
	"github.com/ralphflow/ralphflow/internal/toolchain"
	"github.com/ralphflow/ralphflow/internal/words"
	"github.com/ralphflow/ralphflow/workflow"
)

// The log is meant for git, so it keeps little of output that nobody needs.
const (
	maxFailingOutput = 6000
	maxPassingOutput = 1500
)

func (j *job) require(ctx context.Context) (engine.Event, error) {
	e, err := j.runCommands(ctx, j.Result(engine.RequireResult), j.Step.Require)
	if err != nil || e.Outcome == engine.Passed || len(e.Commands) == 0 {
		return e, err
	}
	advice := "A requirement of this step is not met. Put it right, then continue."
	if last := e.Commands[len(e.Commands)-1]; last.Command == j.state.Settings.Commands["test"] && last.Expect == workflow.ExpectPass {
		advice = "The tests do not pass to begin with, so a new failure would prove nothing. " +
			"Fix them and continue, or continue with --test 'COMMAND' to run other tests."
	}
	e.Reason = advice + "\n\n" + e.Reason
	return e, nil
}

func (j *job) verify(ctx context.Context) (engine.Event, error) {
	return j.runCommands(ctx, j.Result(engine.VerifyResult), j.Step.Verify)
}

// runCommands judges commands and checkpoints what they wrote.
func (j *job) runCommands(ctx context.Context, e engine.Event, commands []workflow.Command) (engine.Event, error) {
	return j.guarded(ctx, j.state.Tree, func() (engine.Event, error) { return j.judgeCommands(ctx, e, commands, j.mendBetween) })
}

// mendBetween keeps one command from rewriting the tests that the next one runs.
func (j *job) mendBetween(ctx context.Context) error {
	rules := j.protection()
	if rules == nil {
		return nil
	}
	tree, err := j.Checkpoints.Snapshot(ctx)
	if err == nil {
		_, err = j.undoBreach(ctx, rules, tree, false)
	}
	return err
}

// Reverify runs the verify commands of a finished run's step again, as if the
// step had led from base to state's tree. It records and undoes nothing, and
// needs no Client, Sandbox, Record or Current.
func (p *Performer) Reverify(ctx context.Context, state engine.State, step, base string) (engine.Event, error) {
	j := &job{Performer: p, state: state, Task: engine.Task{Attempt: engine.Attempt{Step: step, Base: base}}}
	chain := j.chain()
	j.Step = chain[len(chain)-1].Step
	return j.judgeCommands(ctx, j.Result(engine.VerifyResult), j.Step.Verify, nil)
}

// judgeCommands stops at the first command that is not satisfied. They share a
// scope, so one may start a server for the next. between may be nil.
func (j *job) judgeCommands(ctx context.Context, e engine.Event, commands []workflow.Command, between func(context.Context) error) (engine.Event, error) {
	shell, err := j.openShell(ctx)
	if err != nil {
		return e, err
	}
	defer shell.Close()
	for _, command := range commands {
		var result engine.CommandResult
		for try := 0; !result.OK && try <= command.Retries; try++ {
			if between != nil && len(e.Commands) > 0 {
				if err := between(ctx); err != nil {
					return e, err
				}
			}
			if e.Reason = j.missingDir(); e.Reason != "" {
				e.Outcome = engine.Failed
				return e, nil
			}
			if result, err = j.runCommand(ctx, shell, command); err != nil {
				return e, err
			}
			e.Commands = append(e.Commands, result)
		}
		if !result.OK {
			e.Outcome, e.Reason = engine.Failed, describeCommand(result)
			return e, nil
		}
	}
	e.Outcome = engine.Passed
	return e, nil
}

func (j *job) script(c workflow.Command) string {
	return cmp.Or(c.Run, j.state.Settings.Commands[c.Use])
}

func (j *job) runCommand(ctx context.Context, shell *proc.Scope, c workflow.Command) (engine.CommandResult, error) {
	j.report(agent.Activity{Kind: agent.Tool, Text: "$ " + clip.Line(j.script(c), 200)})
	// Keys are redacted before the output is cut to size, or half of one could stay.
	ran, err := shell.Run(ctx, proc.Command{
		Script: j.script(c), Dir: j.workDir(), Timeout: time.Duration(c.Timeout), MaxOutput: 8 * maxFailingOutput,
	})
	if err != nil {
		return engine.CommandResult{}, err
	}
	output := strings.TrimRight(j.Redact(words.Printable(ran.Output)), " \t\n")
	result := engine.CommandResult{
		Command: j.script(c), Expect: c.Expect, ExitCode: ran.ExitCode, DurationMS: ran.Duration.Milliseconds(),
		Note: mishap(ran, c.Timeout), Output: clip.Middle(output, maxFailingOutput),
	}
	switch {
	case result.Note != "":
	case ran.ExitCode == 0:
		result.OK, result.Output = c.Expect == workflow.ExpectPass, clip.Middle(output, maxPassingOutput)
	case c.Use == "test" && toolchain.FoundNoTests(output):
		result.Note = "no tests found"
		if c.Expect == workflow.ExpectPass {
			result.OK, err = j.neverHadTests(ctx)
		}
	default:
		result.OK = c.Expect == workflow.ExpectFail
	}
	return result, err
}

// mishap names an ending that says nothing about the work, and so satisfies
// neither expectation.
func mishap(ran proc.Result, timeout workflow.Duration) string {
	const signalled, lastSignal = 128, 64
	switch {
	case ran.TimedOut:
		return "timed out after " + timeout.String()
	case ran.Signal != "":
		return "killed by " + ran.Signal
	case ran.ExitCode == 126:
		return "not executable"
	case ran.ExitCode == 127:
		return "command not found"
	case ran.ExitCode > signalled && ran.ExitCode <= signalled+lastSignal:
		return fmt.Sprint("killed by signal ", ran.ExitCode-signalled)
	}
	return ""
}

// neverHadTests tells a project that has no tests yet, which counts as green,
// from one whose tests were removed or are not being found.
func (j *job) neverHadTests(ctx context.Context) (bool, error) {
	files, err := j.Checkpoints.Files(ctx)
	if err != nil {
		return false, err
	}
	earlier := []string{j.Attempt.Base}
	for _, step := range j.state.Steps {
		earlier = append(earlier, step.Entry.Tree)
	}
	for _, tree := range earlier {
		if !j.Repo.Has(ctx, tree) {
			continue
		}
		diff, err := j.Checkpoints.Diff(ctx, tree, j.state.Tree)
		if err != nil {
			return false, err
		}
		for _, change := range diff.Changes {
			files = append(files, change.Path)
		}
	}
	// No runner that reports "no tests" would have found a shell script.
	isFindable := func(file string) bool {
		return matchesAny(j.state.Settings.Tests, file) && !matchesAny(toolchain.ShellTests, file)
	}
	return !slices.ContainsFunc(files, isFindable), nil
}

func matchesAny(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, file) })
}

func describeCommand(r engine.CommandResult) string {
	return strings.TrimSpace(fmt.Sprintf("`%s`: %s\n%s", clip.Line(r.Command, 300), words.CommandResult(r), r.Output))
}
