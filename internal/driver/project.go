// Package driver is the single writer of a run: it records each event, and then
// acts on it. Every front end commands a run through it.
package driver

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/runfiles"
	"github.com/ralphflow/ralphflow/workflow"
)

// UsageError is a mistake in what was asked for, found before anything changed.
type UsageError struct{ error }

func (e UsageError) Unwrap() error { return e.error }

// Usagef formats a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// Env is a process's environment, as NAME=value entries.
type Env []string

// Get returns a variable's value, or "".
func (e Env) Get(name string) string {
	for _, entry := range slices.Backward(e) {
		if key, value, _ := strings.Cut(entry, "="); key == name {
			return value
		}
	}
	return ""
}

// Project is a folder whose runs can be started, commanded and read.
type Project struct {
	Root string
	Runs runfiles.Store
	// HTTPClient replaces the one that reaches providers, if it is set. Its
	// replies cost nothing, and are kept out of the ledger.
	HTTPClient *http.Client
	// Follow, if it is set, keeps the files of a run on a cluster up to date until that stops.
	Follow func(ctx context.Context, p *Project, run string) error
	// Servers, if it is set, has the local models, which then outlast each run.
	Servers *Servers

	repo *checkpoint.Repo
	env  Env
	// origin is where the configuration is: Root, unless that is a run's worktree.
	origin string
	// name is set in a worker's copy, whose folder is called something else.
	name string
	// lostWorktree is the folder that a run worked in, if that has been removed.
	lostWorktree string
	// standIn is set in the copy that a run is replayed in.
	standIn *standIn
}

// Open finds the project that dir is in. It runs none of the project's code.
func Open(ctx context.Context, dir string, env Env) (*Project, error) {
	repo, err := checkpoint.Locate(ctx, dir, config.StateDir(env.Get), env)
	if err != nil {
		return nil, err
	}
	// An agent's `git init` must not part a run from its master and checkpoints.
	if former := repo.Former(config.StateDir(env.Get)); former != nil {
		p := newProject(former, env)
		masters := *p
		masters.Runs.Copy = p.Runs.Master
		if runs, _ := masters.List(); slices.ContainsFunc(runs, func(h runfiles.Header) bool { return !h.Status.Finished() }) {
			return p, nil
		}
	}
	return newProject(repo, env), nil
}

func newProject(repo *checkpoint.Repo, env Env) *Project {
	return &Project{
		Root: repo.Root, origin: repo.Root, repo: repo, env: env,
		Runs: runfiles.Store{Store: artifacts.Store{Master: filepath.Join(repo.Home(), "runs"), Copy: filepath.Join(repo.Root, checkpoint.Folder, "runs")}},
	}
}

// Library is where the project's workflows and agents are looked up.
func (p *Project) Library() workflow.Library {
	return workflow.Library{Dirs: config.WorkflowDirs(p.origin, p.env.Get), AgentDirs: config.AgentDirs(p.origin, p.env.Get)}
}

// home is a run's private folder.
func (p *Project) home(run string) string { return filepath.Join(p.Runs.Master, run) }

// OutputFile is where a detached run's progress and errors go.
func (p *Project) OutputFile(run string) string { return filepath.Join(p.home(run), "output.log") }
