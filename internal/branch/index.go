package branch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/internal/proc"
)

// emptyBlobs, in SHA-1 and SHA-256, are what `git add -N` stages.
var emptyBlobs = []string{
	"e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
	"473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
}

// unmerged stands for a conflict in the index. No change can be replayed onto it.
var unmerged = version{Mode: "unmerged"}

// index is what the user has staged.
type index struct {
	files files
	// tags are the letters of `ls-files -v`.
	tags map[string]string
}

func (g git) readIndex(ctx context.Context) (index, error) {
	records, err := g.list(ctx, "ls-files", "-z", "-v", "--stage")
	staged := index{make(files, len(records)), make(map[string]string, len(records))}
	for _, record := range records {
		header, file, _ := strings.Cut(record, "\t")
		fields := strings.Fields(header) // TAG MODE ID STAGE
		staged.files[file], staged.tags[file] = version{fields[1], fields[2]}, fields[0]
		if fields[3] != "0" {
			staged.files[file] = unmerged
		}
	}
	return staged, err
}

// flagsOf returns the flags that entries lose by being changed. People hide
// private edits behind them.
func (x index) flagsOf(changes []change) map[string][]string {
	options := map[string][]string{
		"h": {"--assume-unchanged"}, "S": {"--skip-worktree"}, "s": {"--assume-unchanged", "--skip-worktree"},
	}
	flags := map[string][]string{}
	for _, c := range changes {
		for _, option := range options[x.tags[c.Path]] {
			if !c.New.absent() {
				flags[option] = append(flags[option], c.Path)
			}
		}
	}
	return flags
}

// planIndex replays a commit's changes onto the index. Where they conflict with
// what is staged, that stays: the index may hold its only copy.
func (w workspace) planIndex(ctx context.Context, staged index, committed []change) ([]change, error) {
	// What `git mv` or `git add -N` put at a new path is nobody's work.
	placeholders := map[string]bool{emptyBlobs[0]: true, emptyBlobs[1]: true}
	for _, c := range committed {
		if c.New.absent() {
			placeholders[c.Old.ID] = true
		}
	}
	var changes []change
	for _, c := range committed {
		current := staged.files[c.Path]
		if c.Old.absent() && placeholders[current.ID] {
			c.Old = current
		}
		result, ok, err := w.replay(ctx, c, current)
		if err != nil {
			return nil, err
		}
		if ok && result != current {
			changes = append(changes, change{c.Path, current, result})
		}
	}
	return changes, nil
}

// updateIndex makes those of a plan's changes that are still due.
func (w workspace) updateIndex(ctx context.Context, p plan) error {
	staged, err := w.readIndex(ctx)
	if err != nil {
		return err
	}
	due, _ := staged.files.fit(slices.DeleteFunc(slices.Clone(p.Index), func(c change) bool {
		return staged.files[c.Path] != c.Old
	}))
	if err := w.writeIndex(ctx, indexInfo(due), "--index-info"); err != nil {
		return err
	}
	for option, paths := range p.Flags {
		paths = slices.DeleteFunc(slices.Clone(paths), func(file string) bool { return staged.files[file].absent() })
		if err := w.writeIndex(ctx, strings.Join(paths, "\x00"), option, "--stdin"); err != nil {
			return err
		}
	}
	// Only plumbing needs the files' times, and the next `git status` notes them too.
	_, _ = w.run(ctx, "update-index", "-q", "--unmerged", "--refresh")
	return nil
}

// writeIndex gives update-index its input as a file. If we were killed halfway
// through writing to a pipe, git would stage a name that is cut short.
func (w workspace) writeIndex(ctx context.Context, input string, options ...string) error {
	if input == "" {
		return nil
	}
	name := filepath.Join(w.temp, "input")
	if err := os.WriteFile(name, []byte(input), 0o600); err != nil {
		return err
	}
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := w.awaitIndex(); err != nil {
		return err
	}
	_, err = w.feed(ctx, file, append([]string{"update-index", "-z"}, options...)...)
	return err
}

// awaitIndex outwaits the lock that an editor's `git status` holds for a moment.
func (c checkout) awaitIndex() error {
	lock := filepath.Join(c.gitDir, "index.lock")
	for deadline := time.Now().Add(grace); exists(lock); time.Sleep(grace / 100) {
		if time.Now().After(deadline) {
			return fmt.Errorf("another git has locked the index. Let it finish or, if none is running, run `%s`", proc.CommandLine("rm", lock))
		}
	}
	return nil
}
