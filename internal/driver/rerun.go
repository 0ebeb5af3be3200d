package driver

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/branch"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/phase"
	"github.com/ralphflow/ralphflow/internal/protect"
	"github.com/ralphflow/ralphflow/internal/runner"
	"github.com/ralphflow/ralphflow/workflow"
)

// Rerun is a recorded run being performed again, under the same id, in a copy of its project.
// It reaches no provider, has no budget and no memory, and tells nobody.
type Rerun struct {
	// Was is the folder that the run worked in, and Is the copy. Both are the top of a working tree.
	Was, Is string
	// Home is the user's home folder, by which a command may name Was.
	Home string

	copy  *Project
	start engine.Event
	setup Setup
	// run is the latest to have been driven.
	run *Run
}

// standIn makes a Project that of a Rerun.
type standIn struct {
	runner runner.Runner
	// original is the folder that no command may write.
	original string
}

// TranscriptFile returns where a conversation of the built-in agent is kept.
func (p *Project) TranscriptFile(run, name string) string {
	return phase.TranscriptFile(p.home(run), name, workflow.BuiltinRunner)
}

// TranscriptFiles lists those of a run.
func (p *Project) TranscriptFiles(run string) (files []string, err error) {
	entries, err := os.ReadDir(phase.TranscriptsDir(p.home(run)))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".jsonl" {
			files = append(files, filepath.Join(phase.TranscriptsDir(p.home(run)), entry.Name()))
		}
	}
	return files, err
}

// Rerun copies a run's first checkpoint into dir. agent does all the agents' work. edited, if it is set, replaces the run's definition.
func (p *Project) Rerun(ctx context.Context, start engine.Event, edited *workflow.Workflow, dir string, agent runner.Runner) (*Rerun, error) {
	id := start.Start.Run
	if !p.repo.Has(ctx, start.Tree) {
		return nil, Usagef("run %s cannot be replayed: its checkpoints were pruned, or are in another clone. keep_checkpoints in the config says how many runs keep theirs", id)
	}
	offline := *p
	offline.HTTPClient = new(http.Client) // With one, Setup leaves out embeddings and the ledger is spared. No route leads to it.
	setup, err := offline.Setup()
	if err != nil {
		return nil, err
	}
	setup.NoMemory = true
	r := &Rerun{start: start, setup: setup, Home: p.env.Get("HOME"), Was: strings.TrimSuffix(cmp.Or(p.lostWorktree, p.Root), filepath.Clean("/"+p.repo.Prefix()))}
	r.start.Start, r.start.Head = new(*start.Start), ""
	r.start.Start.PR, r.start.Start.Branch = false, ""
	if edited != nil {
		if err := r.redefine(ctx, p, edited); err != nil {
			return nil, err
		}
	}
	r.start.Settings = r.settings(*start.Settings)
	if problems := missingCommands(r.start.Start.Definition, r.start.Settings.Commands); len(problems) > 0 {
		return nil, UsageError{errors.Join(problems...)}
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	r.Is = filepath.Join(dir, filepath.Base(r.Was))
	repo, err := p.repo.CopyTo(ctx, r.Is, start.Tree, start.Time, branch.Trailer(id))
	if err != nil {
		return nil, err
	}
	r.copy = newProject(repo, p.env)
	r.copy.origin, r.copy.HTTPClient, r.copy.standIn = p.origin, offline.HTTPClient, &standIn{agent, r.Was}
	return r, nil
}

// redefine keeps the values that the run's vars had.
func (r *Rerun) redefine(ctx context.Context, p *Project, edited *workflow.Workflow) error {
	start, definition := r.start.Start, *edited
	definition.Vars = map[string]string{}
	maps.Copy(definition.Vars, edited.Vars)
	maps.Copy(definition.Vars, start.Definition.Vars)
	start.Definition, start.Routing = &definition, nil
	return p.chooseAgents(ctx, r.setup, newSecrets(p.env, r.setup, p.Root), start)
}

// settings adds to recorded ones the commands that only an edited workflow may need.
func (r *Rerun) settings(s engine.Settings) *engine.Settings {
	commands := maps.Clone(r.setup.Commands)
	maps.Copy(commands, s.Commands)
	s.Commands, s.Budget, s.Routes = commands, workflow.Budget{Attempts: math.MaxInt32}, nil
	return &s
}

// Begin returns the run, to be driven.
func (r *Rerun) Begin(ctx context.Context) (*Run, error) {
	if err := r.restore(ctx, r.start.Tree); err != nil {
		return nil, err
	}
	// Files that git ignores, such as installed packages, are in no checkpoint.
	if r.setup.WorktreeSetup != "" {
		if err := errors.Join(r.copy.runSetup(ctx, r.setup, r.copy.Root), r.restore(ctx, r.start.Tree)); err != nil {
			return nil, err
		}
	}
	run, err := r.copy.begin(ctx, r.setup, r.start)
	if err != nil {
		return nil, err
	}
	return r.confine(ctx, run)
}

// Answer resumes the run as a person did. If they had edited files, the copy gets the tree that they left.
func (r *Rerun) Answer(ctx context.Context, recorded engine.Event, edited bool) (*Run, error) {
	if edited {
		if err := r.restore(ctx, recorded.Tree); err != nil {
			return nil, err
		}
	}
	run, err := r.copy.reopen(ctx, r.start.Start.Run)
	if err != nil {
		return nil, err
	}
	run.configure(r.setup)
	run.offline = false
	event := engine.Event{Type: engine.WorkflowResumed, Step: recorded.Step, Attempt: recorded.Attempt, Gate: recorded.Gate, Outcome: recorded.Outcome, Reason: recorded.Reason}
	if recorded.Settings != nil {
		event.Settings = r.settings(*recorded.Settings)
	}
	if err = run.takeInEdits(ctx, run.state(), &event); err == nil {
		err = run.record(event)
	}
	if err != nil {
		run.release()
		return nil, err
	}
	return r.confine(ctx, run)
}

func (r *Rerun) confine(ctx context.Context, run *Run) (*Run, error) {
	missing, err := probeSandbox(ctx, r.setup, r.start.Start.Definition)
	if err != nil {
		run.release()
		return nil, err
	}
	run.sandboxed, r.run = r.setup.Sandbox != config.SandboxOff && missing == nil, run
	return run, nil
}

func (r *Rerun) restore(ctx context.Context, tree string) error {
	run, err := r.copy.takeOver(ctx, r.start.Start.Run)
	if err != nil {
		return err
	}
	defer run.release()
	_, err = run.checkpoints.Restore(ctx, tree)
	return err
}

// Difference returns the first file, and its two texts, that is not alike in a recorded checkpoint and one of the copy.
// The texts are equal if something else differs: a file's mode, or a submodule's commit.
func (r *Rerun) Difference(ctx context.Context, recorded, replayed string, alike func(was, is string) bool) (change *checkpoint.Change, was, is string, err error) {
	changes, err := r.copy.repo.Changes(ctx, recorded, replayed)
	i := slices.IndexFunc(changes, func(c checkpoint.Change) bool {
		if protect.IsCache(c.Path) {
			return false
		}
		was, is = string(r.run.checkpoints.Read(ctx, recorded, c.Path)), string(r.run.checkpoints.Read(ctx, replayed, c.Path))
		return c.Status != "M" || was == is || !alike(was, is)
	})
	if i < 0 {
		return nil, "", "", err
	}
	return &changes[i], was, is, err
}
