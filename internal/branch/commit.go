package branch

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/clip"
)

const maxReflogSubject = 200

// Committed is the outcome of Commit.
type Committed struct {
	// ID is "" when there was nothing to commit.
	ID string
	// LeftOut names, from the project's root, the changed files that could not
	// be told apart from the user's work or that belong to another repository.
	LeftOut []string
}

// workspace is a checkout and a temporary folder, for the length of one Commit.
type workspace struct {
	checkout
	temp string
}

// Commit puts the difference between the trees from and to, and nothing else,
// into one commit on HEAD. What HEAD already has is not committed again, so it
// can be repeated after an error or a kill. The index follows, keeping what the
// user has staged. The working files are not touched, and no hook runs.
func (r Repo) Commit(ctx context.Context, from, to, message string) (Committed, error) {
	c, err := r.open(ctx)
	if err != nil {
		return Committed{}, err
	}
	if err := c.canCommit(ctx); err != nil {
		return Committed{}, err
	}
	temp, err := os.MkdirTemp("", "ralphflow-commit-")
	if err != nil {
		return Committed{}, err
	}
	defer func() { _ = os.RemoveAll(temp) }()
	return workspace{c, temp}.commit(ctx, from, to, message)
}

func (w workspace) commit(ctx context.Context, from, to, message string) (Committed, error) {
	head, err := w.resolve(ctx, "HEAD")
	if err != nil {
		return Committed{}, err
	}
	if last, ok := w.readJournal(); ok && last.From == from && last.To == to && last.Commit == head {
		return w.outcome("", last.Plan), w.updateIndex(ctx, last.Plan)
	}
	p, err := w.plan(ctx, head, from, to)
	if err != nil || len(p.Head) == 0 {
		return w.outcome("", p), err
	}
	// Git refuses a NUL, and wants the last line ended.
	message = strings.TrimSpace(strings.ReplaceAll(message, "\x00", "")) + "\n"
	id, err := w.writeCommit(ctx, head, p.Head, message)
	if err != nil {
		return Committed{}, err
	}
	if err := w.awaitIndex(); err != nil {
		return Committed{}, err
	}
	if err := w.writeJournal(journal{From: from, To: to, Commit: id, Plan: p}); err != nil {
		return Committed{}, err
	}

	// Once HEAD moves the index has to follow, or it would stage the commit's reverse.
	ctx = context.WithoutCancel(ctx)
	subject, _, _ := strings.Cut(message, "\n")
	if _, err := w.run(ctx, "update-ref", "-m", "ralphflow: "+clip.Line(subject, maxReflogSubject), "HEAD", id, head); err != nil {
		return Committed{}, fmt.Errorf("nothing was committed: %w", err)
	}
	if err := w.updateIndex(ctx, p); err != nil {
		return w.outcome(id, p), fmt.Errorf("committed %.12s, but the index has yet to follow: %w", id, err)
	}
	return w.outcome(id, p), nil
}

func (c checkout) outcome(id string, p plan) Committed {
	done := Committed{ID: id}
	for _, file := range p.LeftOut {
		done.LeftOut = append(done.LeftOut, strings.TrimPrefix(file, c.prefix))
	}
	return done
}

// writeCommit stores a commit that nothing points to yet. parent may be "".
func (w workspace) writeCommit(ctx context.Context, parent string, changes []change, message string) (string, error) {
	scratch, err := w.scratchIndex(ctx, parent)
	if err != nil {
		return "", err
	}
	if _, err := scratch.feed(ctx, strings.NewReader(indexInfo(changes)), "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	tree, err := scratch.line(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", tree}
	if parent != "" {
		args = append(args, "-p", parent)
	}
	// commit-tree does not read this setting by itself.
	sign, err := w.lookUp(ctx, "config", "--type=bool", "commit.gpgSign")
	if err != nil {
		return "", err
	}
	if sign == "true" {
		args = append(args, "--gpg-sign")
	}
	id, err := w.feed(ctx, strings.NewReader(message), args...)
	return strings.TrimSpace(id), err
}

// scratchIndex returns a git with an index of its own that holds tree, or nothing if that is "".
func (w workspace) scratchIndex(ctx context.Context, tree string) (git, error) {
	scratch := w.git
	scratch.index = filepath.Join(w.temp, "index")
	scratch.settings = slices.Concat(w.settings, []string{
		"-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "index.sparse=false",
	})
	_, err := scratch.run(ctx, "read-tree", cmp.Or(tree, "--empty"))
	return scratch, err
}
