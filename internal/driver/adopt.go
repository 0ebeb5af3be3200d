package driver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/phase"
)

// adoptionMark says that a run's log came from its copy and has not been resumed
// since, so the checkpoints that it names may not be here.
func (p *Project) adoptionMark(run string) string { return filepath.Join(p.home(run), "adopted") }

func (r *Run) adopting() bool {
	_, err := os.Stat(r.project.adoptionMark(r.id))
	return err == nil
}

// openLog opens the log of a run whose lock is held.
func (r *Run) openLog() error {
	p := r.project
	// Until the configuration has been read, or if it cannot be, the presets name the keys.
	setup, err := p.Setup()
	if err != nil {
		setup.Config = &config.Config{}
		if setup.Bridge, err = bridge.New(bridge.Config{Getenv: p.env.Get}); err != nil {
			return UsageError{err}
		}
	}
	r.configure(setup)
	if p.Runs.Dir(r.id) != p.home(r.id) {
		if err := os.WriteFile(p.adoptionMark(r.id), nil, 0o600); err != nil {
			return err
		}
	}
	if r.log, err = p.Runs.Open(r.id); err == nil && p.Runs.Overtaken(r.state()) {
		err = fmt.Errorf("run %s has been carried on elsewhere since it stopped here.\n"+
			"  Go on from there:  ralphflow continue %[1]s --adopt\n"+
			"  Go on from here:   delete %s, and try again", r.id, filepath.Join(p.Runs.Copy, r.id))
	}
	return err
}

// Adopt makes a stopped run's copy the one that is believed. The log that it
// replaces is kept beside it.
func (p *Project) Adopt(ctx context.Context, run string) error {
	if state, err := p.Runs.State(run); err == nil && state.Start.Cluster {
		return refuseCluster(state)
	}
	lock, err := acquire(ctx, p.runLock(run))
	if errors.Is(err, errLocked) {
		return fmt.Errorf("run %s is live here. Stop it with Ctrl-C first", run)
	} else if err != nil {
		return err
	}
	defer lock.Close()
	if err := p.Runs.Yield(run); err != nil {
		return err
	}
	// Attempts made elsewhere may have had the numbers of those made here.
	return os.RemoveAll(phase.TranscriptsDir(p.home(run)))
}
