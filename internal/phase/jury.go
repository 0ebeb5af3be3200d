package phase

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/protect"
	"github.com/ralphflow/ralphflow/internal/words"
)

// courtroom lets verifiers share one folder. When they all sit at once, nobody
// can tell who changed a file, so a change voids every unfinished vote; each is
// then asked again, alone.
type courtroom struct {
	seats sync.RWMutex

	mu sync.Mutex
	// sitting is the number of verifiers at work.
	sitting int
}

// voidMark is a file that says that a try's verdicts do not count. It is written
// before the changes are undone, so that it outlives a crash.
func (j *job) voidMark(alone bool) string {
	name := fmt.Sprintf("check-%d-%d", j.ID.Attempt, j.ID.Round)
	if alone {
		name += fmt.Sprint("-", j.ID.Voter)
	}
	return j.transcriptPath(name) + ".void"
}

// sit runs a verifier, puts back the tree under judgement, and reports whether
// the verifier can have seen no other.
func (j *job) sit(ctx context.Context, alone bool, verify func() error) (valid bool, err error) {
	room := &j.courtroom
	seat := room.seats.RLocker()
	if alone {
		seat = &room.seats
	}
	seat.Lock()
	defer seat.Unlock()
	if exists(j.voidMark(alone)) {
		return false, nil
	}
	room.mu.Lock()
	if room.sitting++; room.sitting == 1 && j.protection() != nil {
		err = j.noteIgnored(ctx)
	}
	room.mu.Unlock()

	if err == nil {
		err = verify()
	}

	room.mu.Lock()
	defer room.mu.Unlock()
	room.sitting--
	undoErr := j.undoVerifiers(ctx, room.sitting == 0, j.voidMark(alone))
	return !exists(j.voidMark(alone)), firstFault(ctx, undoErr, err)
}

// recoverVote undoes what a dead process's verifiers changed, and voids their try.
func (j *job) recoverVote(ctx context.Context, died time.Time) error {
	now, err := j.Checkpoints.Snapshot(ctx)
	if err != nil {
		return err
	}
	diff, err := j.Checkpoints.Diff(ctx, j.state.Tree, now)
	if err != nil {
		return err
	}
	// What came later is a person's. It stays, and the checks then start over.
	early := slices.DeleteFunc(slices.Clone(diff.Changes), func(c checkpoint.Change) bool { return j.Checkpoints.MadeAfter(c, died) })
	if len(early) < len(diff.Changes) {
		restored, err := j.revert(ctx, now, early)
		if err == nil && len(early) > 0 {
			err = j.noticeUndone("Changes made while the work was being judged were undone.", now, restored)
		}
		if err == nil {
			_, err = j.tidy(ctx, died)
		}
		return err
	}
	marks := []string{j.voidMark(false)}
	if exists(marks[0]) {
		for j.ID.Voter = range j.Attempt.Votes {
			if j.begun(j.voteTranscript(true)) {
				marks = append(marks, j.voidMark(true))
			}
		}
	}
	return j.undoVerifiers(ctx, true, marks...)
}

// undoVerifiers writes marks if the work was changed. The last to leave restores it.
func (j *job) undoVerifiers(ctx context.Context, last bool, marks ...string) error {
	now, err := j.Checkpoints.Snapshot(ctx)
	if err != nil {
		return err
	}
	var hidden []string
	if rules := j.protection(); rules != nil {
		if hidden, err = j.hiddenFiles(ctx, rules, now); len(hidden) > 0 && err == nil {
			now, err = j.Checkpoints.Snapshot(ctx, hidden...)
		}
	}
	if last && err == nil {
		err = os.RemoveAll(j.ignoredFile())
	}
	if err != nil || now == j.state.Tree {
		return err
	}
	altered, others, err := j.sortChanges(ctx, now)
	if err != nil {
		return err
	}
	if len(altered) > 0 {
		for _, mark := range marks {
			if err := errors.Join(os.MkdirAll(filepath.Dir(mark), 0o700), os.WriteFile(mark, nil, 0o600)); err != nil {
				return err
			}
		}
	}
	if !last {
		return nil
	}
	// Twice, because restoring .gitignore can uncover files that were hidden by it.
	for range 2 {
		if _, err := j.Checkpoints.Restore(ctx, j.state.Tree); err != nil {
			return err
		}
	}
	what := fmt.Sprintf("Changes made while the work was being judged were undone: %s.", words.Paths(slices.Concat(altered, others)))
	if len(altered) > 0 {
		what += " Any verdict given since is void."
	}
	return j.noticeUndone(what, now, j.state.Tree)
}

// sortChanges tells the changes that alter the work from scratch files, caches
// and files that the verify commands rewrite anyway.
func (j *job) sortChanges(ctx context.Context, tree string) (altered, others []string, err error) {
	byVerify, err := j.Checkpoints.Diff(ctx, j.Attempt.Submitted, j.state.Tree)
	if err != nil {
		return nil, nil, err
	}
	rewritten := map[string]bool{}
	for _, change := range byVerify.Changes {
		rewritten[change.Path] = true
	}
	byVerifier, err := j.Checkpoints.Diff(ctx, j.state.Tree, tree)
	if err != nil {
		return nil, nil, err
	}
	for _, change := range byVerifier.Changes {
		if change.Status == "A" || rewritten[change.Path] || protect.IsCache(change.Path) {
			others = append(others, change.Path)
		} else {
			altered = append(altered, change.Path)
		}
	}
	return altered, others, nil
}
