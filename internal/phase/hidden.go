package phase

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/protect"
)

// No checkpoint shows an ignored file, so a task notes what is ignored before it
// begins, and looks for protected names in whatever has joined that list.

func (j *job) ignoredFile() string { return filepath.Join(j.Scratch, "ignored") }

func (j *job) noteIgnored(ctx context.Context) error {
	entries, err := j.Checkpoints.Ignored(ctx)
	if err != nil {
		return err
	}
	return maybe.WriteFile(j.ignoredFile(), []byte(strings.Join(entries, "\x00")), 0o600)
}

// hiddenFiles returns the protected files that have come to be ignored.
func (j *job) hiddenFiles(ctx context.Context, rules *protect.Rules, tree string) ([]string, error) {
	noted, err := os.ReadFile(j.ignoredFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	entries, listErr := j.Checkpoints.Ignored(ctx)
	if err = errors.Join(err, listErr); err != nil {
		return nil, err
	}
	old := checkpoint.Paths{}
	for entry := range strings.SplitSeq(string(noted), "\x00") {
		old[entry] = true
	}
	if entries = slices.DeleteFunc(entries, old.Hold); len(entries) == 0 {
		return nil, nil
	}
	settled, err := j.ignoredByOldRules(ctx, entries, tree, old)
	var hidden []string
	for _, entry := range entries {
		// A build may copy tests to wherever the project has always ignored its output.
		if settled[entry] && (strings.HasSuffix(entry, "/") || j.isCompiled(entry)) {
			continue
		}
		j.walkSources(entry, func(file string) {
			if !old.Hold(file) && j.forbids(rules, file) {
				hidden = append(hidden, file)
			}
		})
	}
	slices.Sort(hidden)
	return slices.Compact(hidden), err
}

// ignoredByOldRules picks the entries whose rule is in a file of the project
// that the step has neither made nor changed.
func (j *job) ignoredByOldRules(ctx context.Context, entries []string, tree string, old checkpoint.Paths) (map[string]bool, error) {
	sources, err := j.Checkpoints.IgnoredBy(ctx, entries)
	diff, diffErr := j.Checkpoints.Diff(ctx, j.Attempt.Guard, tree)
	if err = errors.Join(err, diffErr); err != nil {
		return nil, err
	}
	suspect := checkpoint.Paths{}
	for _, change := range diff.Changes {
		suspect[change.Path] = checkpoint.IsIgnoreFile(change.Path)
	}
	for _, entry := range entries {
		suspect[entry] = true
	}
	settled := map[string]bool{}
	for entry, source := range sources {
		settled[entry] = old.Hold(source) || !suspect.Hold(source)
	}
	return settled, nil
}

// isCompiled recognises what the TypeScript compiler writes beside its source.
func (j *job) isCompiled(file string) bool {
	stem := strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(file, ".map"), ".js"), ".d.ts")
	return stem != file && (exists(j.inProject(stem+".ts")) || exists(j.inProject(stem+".tsx")))
}

func (j *job) walkSources(entry string, visit func(file string)) {
	// What cannot be read cannot be run as a test either.
	_ = fs.WalkDir(os.DirFS(j.Repo.Root), path.Clean(entry), func(file string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case !d.IsDir():
			visit(file)
		case d.Name() == ".git", protect.IsDependencyOrBuildFolder(d.Name()), exists(j.inProject(file + "/pyvenv.cfg")):
			return fs.SkipDir
		}
		return nil
	})
}

// forbids reports whether the step may not bring a file into being.
func (j *job) forbids(rules *protect.Rules, file string) bool {
	if !rules.Watches(file) {
		return rules.Covers(file)
	}
	_, what := rules.Mend(file, nil, j.readSource(file))
	return what != ""
}
