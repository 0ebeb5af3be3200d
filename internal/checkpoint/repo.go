// Package checkpoint saves, compares and restores a project's files as git
// trees. It works in an index and refs of its own, so the user's index, branch
// and stash are never touched.
package checkpoint

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

// Folder is the project's folder of ralphflow files.
const Folder = ".ralph-flow"

// ConfigFiles are the names that the project's configuration may have.
var ConfigFiles = []string{Folder + "/config.yaml", Folder + "/config.yml"}

// Repo is a project and the git directory that keeps its checkpoints.
type Repo struct {
	// Root is the project's folder, with symlinks resolved.
	Root string

	gitDir   string
	workTree string
	// prefix is Root within workTree: empty, or ending in a slash.
	prefix string
	// private is set where the project is no repository and gitDir is ours.
	private bool
	env     []string
}

// Locate finds the project that dir belongs to, and changes nothing. A project
// that is no repository gets a git directory under stateDir.
func Locate(ctx context.Context, dir, stateDir string, env []string) (*Repo, error) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, err
	}
	r := &Repo{Root: MarkedFolder(dir), env: env}
	marked := r.Root != ""
	if !marked {
		r.Root = dir
	}
	out, err := r.ask(ctx, "rev-parse", "--show-toplevel", "--absolute-git-dir", "--show-prefix")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("git is not on PATH. ralphflow keeps its checkpoints with git: install it and try again")
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		return r.keepPrivately(stateDir)
	case err != nil:
		return nil, err
	}
	lines := strings.Split(out, "\n")
	r.workTree, r.gitDir, r.prefix = filepath.FromSlash(lines[0]), filepath.FromSlash(lines[1]), lines[2]
	if !marked {
		// An agent may have deleted the mark of a project that has runs.
		for r.prefix != "" && !isFolder(r.Home()) {
			r.prefix, _ = path.Split(strings.TrimSuffix(r.prefix, "/"))
		}
		r.Root = filepath.Join(r.workTree, r.prefix)
	}
	if r.prefix != "" {
		// A repository sees none of the files in a folder that it ignores.
		if _, err := r.ask(ctx, "check-ignore", "-q", "."); err == nil {
			return r.keepPrivately(stateDir)
		}
	}
	return r, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// MarkedFolder returns the nearest folder that has Folder. It does not look
// above a repository, so a stray Folder in a home directory captures none.
func MarkedFolder(dir string) string {
	for {
		if isFolder(filepath.Join(dir, Folder)) {
			return dir
		}
		link, err := os.ReadFile(filepath.Join(dir, ".git"))
		outermost := !errors.Is(err, os.ErrNotExist) && !bytes.Contains(link, []byte("/modules/"))
		if outermost || filepath.Dir(dir) == dir {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}

func (r *Repo) keepPrivately(stateDir string) (*Repo, error) {
	if stateDir == "" {
		return nil, fmt.Errorf("%s is no git repository, and HOME is not set, so runs have nowhere to live. Run `git init` there", r.Root)
	}
	sum := sha256.Sum256([]byte(r.Root))
	r.gitDir = filepath.Join(stateDir, "projects", fmt.Sprintf("%s-%x", filepath.Base(r.Root), sum[:6]))
	r.workTree, r.prefix, r.private = r.Root, "", true
	return r, nil
}

// Home is the project's folder inside the git directory, out of the reach of
// `git clean` and of an agent's file tools.
func (r *Repo) Home() string {
	home := filepath.Join(r.gitDir, "ralphflow")
	if r.prefix == "" {
		return home
	}
	return filepath.Join(home, "projects", url.PathEscape(strings.TrimSuffix(r.prefix, "/")))
}

// Former returns the project as it was kept before `git init` made it a
// repository, or nil if it has no such past.
func (r *Repo) Former(stateDir string) *Repo {
	former, err := new(*r).keepPrivately(stateDir)
	if r.private || err != nil || !isFolder(former.Home()) {
		return nil
	}
	return former
}

// Tracks reports whether checkpoints would hold what is written in a folder, which need not exist yet.
func (r *Repo) Tracks(ctx context.Context, folder string) bool {
	inside, err := filepath.Rel(r.Root, resolved(folder))
	if err != nil || !filepath.IsLocal(inside) {
		return false
	}
	if r.private {
		return true
	}
	_, err = r.ask(ctx, "check-ignore", "-q", "--", filepath.ToSlash(inside)+"/")
	return err != nil
}

// resolved follows the symlinks in as much of a path as exists.
func resolved(file string) string {
	if target, err := filepath.EvalSymlinks(file); err == nil {
		return target
	}
	if parent := filepath.Dir(file); parent != file {
		return filepath.Join(resolved(parent), filepath.Base(file))
	}
	return file
}

// TreeLock is the one lock of all the projects in a working tree.
func (r *Repo) TreeLock() string { return filepath.Join(r.gitDir, "ralphflow", "tree.lock") }

// Confinement returns what an agent must be able to write in order to work and
// use git, and what in there it must not: our own files, and whatever makes git
// run a program.
func (r *Repo) Confinement() (writable, readOnly []string) {
	if r.private {
		return []string{r.Root}, []string{r.gitDir}
	}
	common := r.commonDir()
	return []string{r.Root, common}, []string{
		filepath.Join(common, "ralphflow"), filepath.Join(r.gitDir, "ralphflow"), filepath.Join(common, "refs", "ralphflow"),
		filepath.Join(common, "config"), filepath.Join(common, "hooks"),
	}
}

// commonDir has the refs, which all of a repository's worktrees share.
func (r *Repo) commonDir() string {
	link, err := os.ReadFile(filepath.Join(r.gitDir, "commondir"))
	if err != nil {
		return r.gitDir
	}
	common := strings.TrimSpace(string(link))
	if filepath.IsAbs(common) {
		return common
	}
	return filepath.Join(r.gitDir, common)
}
