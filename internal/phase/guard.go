package phase

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/protect"
	"github.com/ralphflow/ralphflow/internal/words"
)

// protection returns what the step and its callers protect, or nil for nothing.
func (j *job) protection() *protect.Rules {
	chain := j.chain()
	if j.Attempt.Stage == engine.StageRequire {
		chain = chain[:len(chain)-1] // A require command may set up what its own step then protects.
	}
	rules := protect.Rules{TestGlobs: j.state.Settings.Tests, Command: j.state.Settings.Commands["test"]}
	for _, link := range chain {
		rules.Globs, rules.Tests = append(rules.Globs, link.Step.Protect...), rules.Tests || link.Step.ProtectTests
		for _, command := range link.Step.Verify {
			rules.Checks = append(rules.Checks, protect.Check{Dir: link.Step.Dir, Script: j.script(command)})
		}
	}
	if !rules.Tests && len(rules.Globs) == 0 {
		return nil
	}
	return &rules
}

// covers reports whether a whole file is protected. A deliverable is no test,
// whatever it is called.
func (j *job) covers(rules *protect.Rules, file string) bool {
	if j.isDeliverable(file) {
		return protect.Rules{Globs: rules.Globs}.Covers(file)
	}
	return rules.Covers(file)
}

// breach is the changes to protected files that are to be undone.
type breach struct {
	// names are for people, and may say which part of a file was protected.
	names []string
	// whole files go back to how they were; mended ones get this content.
	whole  []checkpoint.Change
	mended map[string][]byte
}

// blameFile holds why the attempt has failed. It is written before anything is
// undone, so that neither a crash nor an interruption makes the engine forget.
func (j *job) blameFile() string {
	return j.transcriptPath(fmt.Sprint("do-", j.Attempt.ID)) + ".breach"
}

// undoBreach restores the protected files in tree, and returns the tree that leaves.
func (j *job) undoBreach(ctx context.Context, rules *protect.Rules, tree string, blame bool) (string, error) {
	hidden, err := j.hiddenFiles(ctx, rules, tree)
	if len(hidden) > 0 && err == nil {
		tree, err = j.Checkpoints.Snapshot(ctx, hidden...)
	}
	if err != nil {
		return "", err
	}
	b, err := j.findBreach(ctx, rules, tree, hidden)
	if err != nil || len(b.names) == 0 {
		return tree, err
	}
	if blame {
		if err := appendLines(j.blameFile(), b.names); err != nil {
			return "", err
		}
	}
	restored, err := j.takeBack(ctx, b)
	if err != nil {
		return "", err
	}
	return restored, j.noticeUndone(fmt.Sprintf("Changes to protected files were undone: %s.", words.Paths(b.names)), tree, restored)
}

func (j *job) findBreach(ctx context.Context, rules *protect.Rules, tree string, hidden []string) (breach, error) {
	b := breach{mended: map[string][]byte{}}
	rules.Before = func(file string) []byte { return j.Checkpoints.Read(ctx, j.Attempt.Guard, file) }
	diff, err := j.Checkpoints.Diff(ctx, j.Attempt.Guard, tree)
	if err != nil {
		return b, err
	}
	linked, err := j.linkedFiles(ctx, rules, diff)
	if err != nil {
		return b, err
	}
	for _, file := range hidden {
		b.names = append(b.names, file+" (hidden by an ignore rule)")
	}
	for _, change := range diff.Changes {
		switch {
		case slices.Contains(hidden, change.Path), len(hidden) > 0 && checkpoint.IsIgnoreFile(change.Path):
			b.whole = append(b.whole, change)
		case j.Checkpoints.Uncovered(change):
		case j.covers(rules, change.Path) || linked[change.Path]:
			b.names, b.whole = append(b.names, change.Path), append(b.whole, change)
		case rules.Watches(change.Path) && !j.isDeliverable(change.Path):
			if err := j.examine(ctx, rules, change, &b); err != nil {
				return b, err
			}
		}
	}
	return b, nil
}

// linkedFiles returns the files that protected symlinks lead to.
func (j *job) linkedFiles(ctx context.Context, rules *protect.Rules, diff *checkpoint.Diff) (map[string]bool, error) {
	if !slices.ContainsFunc(diff.Changes, func(c checkpoint.Change) bool { return c.Status != "A" }) {
		return nil, nil
	}
	links, err := j.Checkpoints.Links(ctx, j.Attempt.Guard)
	linked := map[string]bool{}
	for _, link := range links {
		// A fixture may well be a link to the product.
		if !matchesAny(rules.TestGlobs, link) && !(protect.Rules{Globs: rules.Globs}).Covers(link) || !j.covers(rules, link) {
			continue
		}
		for slices.Contains(links, link) {
			next := path.Join(path.Dir(link), string(rules.Before(link)))
			if linked[next] {
				break
			}
			linked[next], link = true, next
		}
	}
	return linked, err
}

// examine adds a file of which only a part is protected, if that part changed.
func (j *job) examine(ctx context.Context, rules *protect.Rules, change checkpoint.Change, b *breach) error {
	before, err := j.Checkpoints.Before(ctx, change)
	if err != nil {
		return err
	}
	// What a symlink leads to could change later, unseen: it counts as a deletion.
	var after []byte
	if change.Status == "A" || change.Status == "M" {
		after = j.readSource(change.Path)
	}
	mended, what := rules.Mend(change.Path, before, after)
	if what == "" {
		return nil
	}
	b.names = append(b.names, fmt.Sprintf("%s (%s)", change.Path, what))
	if info, err := os.Lstat(j.inProject(change.Path)); mended != nil && after != nil && err == nil && info.Mode().IsRegular() {
		b.mended[change.Path] = mended
	} else {
		b.whole = append(b.whole, change)
	}
	return nil
}

// readSource returns nil for anything that no tool would take for a source file.
func (j *job) readSource(file string) []byte {
	const largest = 16 << 20
	if info, err := os.Stat(j.inProject(file)); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return nil
	}
	content, _ := os.ReadFile(j.inProject(file))
	return content
}

// takeBack undoes a breach whose tree has been checkpointed.
func (j *job) takeBack(ctx context.Context, b breach) (string, error) {
	for file, content := range b.mended {
		if err := maybe.WriteFile(j.inProject(file), content, 0o666); err != nil {
			return "", err
		}
	}
	tree, err := j.Checkpoints.Snapshot(ctx)
	if err != nil {
		return "", err
	}
	return j.revert(ctx, tree, b.whole)
}

// revert takes back some of the changes that led to tree, which the files are at.
func (j *job) revert(ctx context.Context, tree string, changes []checkpoint.Change) (string, error) {
	target, err := j.Checkpoints.Without(ctx, tree, changes)
	if err == nil {
		_, err = j.Checkpoints.Restore(ctx, target)
	}
	if err != nil {
		return "", err
	}
	return j.Checkpoints.Snapshot(ctx)
}

// breachReason says why the attempt has failed, if it broke the protection.
func (j *job) breachReason() (string, error) {
	data, err := os.ReadFile(j.blameFile())
	if errors.Is(err, os.ErrNotExist) {
		return "", nil
	}
	names := slices.Compact(slices.Sorted(strings.SplitSeq(strings.TrimSpace(string(data)), "\n")))
	return fmt.Sprintf("This step may not change protected files, and it changed: %s.\n"+
		"Those changes were undone, and the rest of the work was kept. Finish the step without them; "+
		"if it cannot be done without them, say that you are blocked.", words.Paths(names)), err
}

func appendLines(path string, lines []string) error {
	earlier, _ := os.ReadFile(path)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return maybe.WriteFile(path, append(earlier, strings.Join(lines, "\n")+"\n"...), 0o600)
}
