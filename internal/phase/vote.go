package phase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/clip"
)

const verifierTimeout = 30 * time.Minute

// vote gets a verdict on the tree, and leaves the tree as it found it.
func (j *job) vote(ctx context.Context) (engine.Event, error) {
	e := j.Result(engine.VoteResult)
	e.Model, e.Tree = j.Model, j.state.Tree
	for try := range 2 {
		transcript := fmt.Sprintf("check-%d-%d-%d-%d", j.ID.Attempt, j.ID.Round, j.ID.Voter, try)
		// The mark outlives a crash, after which the changes may be undone already.
		voidMark := j.transcriptPath(transcript) + ".void"
		var verdict engine.Verdict
		var err error
		if !exists(voidMark) {
			verdict, err = j.askVerifier(ctx, transcript, try > 0)
		}
		if err = errors.Join(err, j.undoVerifier(context.WithoutCancel(ctx), voidMark)); err != nil {
			return e, err
		}
		if !exists(voidMark) {
			e.Outcome, e.Reason = verdict.Outcome, verdict.Reason
			return e, nil
		}
	}
	e.Outcome = engine.NoVerdict
	e.Reason = "The verifier changed the work both times that it was asked, so neither verdict counts. " +
		"Continue to ask again, or with another --check-model."
	return e, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (j *job) askVerifier(ctx context.Context, transcript string, afterVoid bool) (engine.Verdict, error) {
	diff, err := j.Checkpoints.Diff(ctx, j.Attempt.Base, j.state.Tree)
	if err != nil {
		return engine.Verdict{}, err
	}
	var grounds string
	var closing tag
	_, err = j.converse(ctx, sitting{
		transcript: transcript, instructions: j.withGuidance(verifierInstructions), readOnly: true, timeout: verifierTimeout,
		prompts: []agent.Prompt{j.verifierPrompt(diff, afterVoid), {Key: "nudge", Text: verifierNudge}},
		settled: func(reply agent.Reply) bool {
			var text string
			closing, text = closingTag(reply.Text)
			grounds = cmp.Or(clip.Middle(j.Redact(text), maxReason), grounds)
			return closing == tagTrue || closing == tagFalse
		},
	})
	const retry = " Continue to ask again, or with another --check-model."
	switch {
	case errors.Is(err, errTimeout):
		return engine.Verdict{Outcome: engine.NoVerdict, Reason: fmt.Sprintf("The verifier did not finish within %s.", verifierTimeout) + retry}, nil
	case isProviderError(err):
		return engine.Verdict{Outcome: engine.ProviderDown, Reason: providerAdvice(err)}, nil
	case err != nil:
		return engine.Verdict{}, err
	case closing == tagTrue:
		return engine.Verdict{Outcome: engine.Passed, Reason: grounds}, nil
	case closing == tagFalse:
		return engine.Verdict{Outcome: engine.Failed, Reason: cmp.Or(grounds, "The verifier failed the step without giving a reason.")}, nil
	}
	reason := "The verifier was asked twice and ended neither reply with a verdict." + retry
	if grounds != "" {
		reason += "\n\nIt said: " + grounds
	}
	return engine.Verdict{Outcome: engine.NoVerdict, Reason: reason}, nil
}

// undoVerifier puts back the tree under judgement. It first writes voidMark if
// the verifier may have been looking at something else.
func (j *job) undoVerifier(ctx context.Context, voidMark string) error {
	now, err := j.Checkpoints.Snapshot(ctx)
	if err != nil || now == j.state.Tree {
		return err
	}
	altered, err := j.alteredFiles(ctx, now)
	if err != nil {
		return err
	}
	if len(altered) > 0 {
		if err := os.WriteFile(voidMark, nil, 0o600); err != nil {
			return err
		}
	}
	// Twice, because restoring .gitignore can uncover files that were hidden by it.
	for range 2 {
		if _, err := j.Checkpoints.Restore(ctx, j.state.Tree); err != nil {
			return err
		}
	}
	what := "Files that appeared or were rewritten during the verifier's checks were put back as they were."
	if len(altered) > 0 {
		what = fmt.Sprintf("The work was changed during the verifier's checks (%s). That is undone, and its verdict is void.", listPaths(altered))
	}
	return j.notice("%s To get those changes back: %s", what, j.Repo.RecoveryCommand(now))
}

// alteredFiles lists the files under judgement that differ in tree, other than
// those that running the verify commands rewrites anyway.
func (j *job) alteredFiles(ctx context.Context, tree string) ([]string, error) {
	byVerify, err := j.Checkpoints.Diff(ctx, j.Attempt.Submitted, j.state.Tree)
	if err != nil {
		return nil, err
	}
	byVerifier, err := j.Checkpoints.Diff(ctx, j.state.Tree, tree)
	if err != nil {
		return nil, err
	}
	var altered []string
	for _, change := range byVerifier.Changes {
		_, rewritten := slices.BinarySearchFunc(byVerify.Changes, change.Path, func(c checkpoint.Change, path string) int {
			return strings.Compare(c.Path, path)
		})
		if change.Status != "A" && !rewritten && !matchesAny(caches, change.Path) {
			altered = append(altered, change.Path)
		}
	}
	return altered, nil
}

// caches are the honest by-products of running tests.
var caches = []string{"**/{__pycache__,.pytest_cache,.mypy_cache,.ruff_cache,.hypothesis,.nyc_output}/**", "**/{.coverage,.DS_Store}"}

func listPaths(paths []string) string {
	const most = 20
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:most], ", "), len(paths)-most)
	}
	return strings.Join(paths, ", ")
}
