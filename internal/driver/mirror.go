package driver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2/maybe"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/phase"
	"github.com/ralphflow/ralphflow/internal/runfiles"
)

// Mirror keeps the usual files of a run on a cluster in the project, so that whatever
// only looks at a run works on it. Several processes may have one for the same run.
type Mirror struct {
	project *Project
	Run     string
	// Whereabouts is zero until it has been set once.
	Whereabouts Whereabouts
	log         *runfiles.Log
	// state is what the log held when its file had this size.
	state   engine.State
	size    int64
	fetched time.Time
}

// Whereabouts is what a later command needs in order to reach a run.
type Whereabouts struct {
	V         int    `json:"v"`
	Remote    string `json:"remote"`
	Temporal  string `json:"temporal"`
	Namespace string `json:"namespace"`
}

// Mirror returns that of a run, which need not have any files here yet.
func (p *Project) Mirror(run string) *Mirror {
	m := &Mirror{project: p, Run: run}
	if data, err := os.ReadFile(m.file("cluster.json")); err == nil {
		_ = json.Unmarshal(data, &m.Whereabouts) // Without it, flags and the cluster tell.
	}
	return m
}

func (m *Mirror) file(name string) string { return filepath.Join(m.project.home(m.Run), name) }

// Locate notes where the run is.
func (m *Mirror) Locate(at Whereabouts) error {
	if at.V = 1; at == m.Whereabouts {
		return nil
	}
	m.Whereabouts = at
	data, err := json.Marshal(at)
	return errors.Join(err, os.MkdirAll(m.project.home(m.Run), 0o700), maybe.WriteFile(m.file("cluster.json"), data, 0o600))
}

// Remote returns the run's, once it has been located.
func (m *Mirror) Remote() *checkpoint.Remote {
	return m.project.repo.Remote(m.Whereabouts.Remote, m.Run)
}

// LocateRemote is Locate for a run that only a remote knows of.
func (m *Mirror) LocateRemote(ctx context.Context, name string) (err error) {
	m.Whereabouts.Remote, err = m.project.repo.ResolveRemote(ctx, name)
	return err
}

// State returns the run as far as it is known here, which may be not at all.
func (m *Mirror) State() (engine.State, error) {
	info, err := os.Stat(m.file("events.jsonl"))
	switch {
	case err != nil:
		return engine.State{}, nil
	case info.Size() == m.size:
		return m.state, nil
	}
	// Another process has written.
	if m.state, err = m.project.Runs.State(m.Run); err == nil {
		m.log, m.size = nil, info.Size()
	}
	return m.state, err
}

// Take adds the postings that are new here. Before one that stops the run shows, its checkpoints and branch are here.
func (m *Mirror) Take(ctx context.Context, postings []Posting) error {
	if len(postings) == 0 {
		return nil
	}
	lock, err := acquire(ctx, m.project.runLock(m.Run))
	for errors.Is(err, errLocked) && ctx.Err() == nil {
		lock, err = acquire(ctx, m.project.runLock(m.Run))
	}
	if err != nil {
		return err
	}
	defer lock.Close()
	state, err := m.State()
	if err != nil {
		return err
	}
	for len(postings) > 0 && postings[0].Event.Seq <= state.Seq {
		postings = postings[1:]
	}
	after := state
	for _, posting := range postings {
		if posting.Event.Seq != after.Seq+1 {
			return m.Gap(after.Seq)
		}
		var ok bool
		if after, ok = engine.Apply(after, posting.Event); !ok {
			return fmt.Errorf("event %d of run %s does not follow from those here. Upgrade ralphflow-cluster to the workers' version", posting.Event.Seq, m.Run)
		}
	}
	if len(postings) == 0 {
		return nil
	}
	if err := m.bring(ctx, postings, after); err != nil {
		return err
	}
	if err := m.write(state, postings); err != nil || after.Status == engine.Running {
		return err
	}
	m.learn(context.WithoutCancel(ctx), after)
	return m.log.Settle()
}

// Gap is the error for a log of which the part after a Seq is nowhere to be had.
func (m *Mirror) Gap(after int) error {
	return fmt.Errorf("the log of run %s after event %d has been deleted from the remote %s. Push refs/ralphflow/cluster/%[1]s/* there again from a clone that has them",
		m.Run, after, m.Whereabouts.Remote)
}

// Abandon cancels here a run that its cluster has dropped, which would otherwise be running for ever.
func (m *Mirror) Abandon(ctx context.Context, reason string) error {
	state, err := m.State()
	if err != nil {
		return err
	}
	if state.Status == "" {
		return fmt.Errorf("nothing of run %s has been saved. %s", m.Run, reason)
	}
	return m.Take(ctx, []Posting{
		{Event: engine.Event{Seq: state.Seq + 1, Time: state.Updated, Type: engine.Notice, Reason: reason}},
		{Event: engine.Event{Seq: state.Seq + 2, Time: state.Updated, Type: engine.WorkflowCancelled}},
	})
}

// Scrub takes this machine's keys and paths out of what a person is about to tell the run.
func (m *Mirror) Scrub(event engine.Event) (engine.Event, error) {
	// A config with mistakes must not keep a run from being cancelled.
	if event.Reason == "" {
		return event, nil
	}
	setup, err := m.project.Setup()
	if err != nil {
		return event, err
	}
	return newSecrets(m.project.env, setup, m.project.Root).scrub(event), nil
}

// bring fetches what postings refer to. While the run goes on, checkpoints may lag by a moment.
func (m *Mirror) bring(ctx context.Context, postings []Posting, after engine.State) error {
	var transcripts []string
	for _, posting := range postings {
		if posting.Transcripts != "" {
			transcripts = append(transcripts, posting.Transcripts)
		}
	}
	if after.Status == engine.Running && len(transcripts) == 0 && time.Since(m.fetched) < 2*pollInterval {
		return nil
	}
	repo, remote, deliverables := m.project.repo, m.Remote(), artifacts.DeliverablesDir(m.Run)
	if err := remote.Need(ctx, append(treesOf(after), append(transcripts, after.Committable)...)...); err != nil {
		return err
	}
	m.fetched = time.Now()
	for _, tree := range transcripts {
		if err := repo.Extract(ctx, tree, "", phase.TranscriptsDir(m.project.home(m.Run))); err != nil {
			return err
		}
	}
	if after.Status == engine.Running {
		return nil
	}
	if after.Status == engine.Completed || after.CommitBase != after.Origin {
		// The user may have it checked out, or have built on it; the remote has it all the same.
		_ = remote.FetchBranch(ctx, BranchName(m.Run))
	}
	return repo.Extract(ctx, after.Tree, deliverables, filepath.Join(m.project.Root, deliverables))
}

func (m *Mirror) write(before engine.State, postings []Posting) (err error) {
	if before.Status == "" {
		m.log, err = m.project.Runs.Create(postings[0].Event, postings[0].Event.Time)
		postings = postings[1:]
	} else if m.log == nil {
		m.log, err = m.project.Runs.Open(m.Run)
	}
	for i := 0; err == nil && i < len(postings); i++ {
		_, err = m.log.Append(postings[i].Event, postings[i].Event.Time)
	}
	if err != nil {
		m.log = nil
		return err
	}
	info, err := os.Stat(m.file("events.jsonl"))
	if err != nil {
		return err
	}
	m.state, m.size = m.log.State(), info.Size()
	return m.log.Publish()
}

// learn keeps the run's lessons here, where they can be committed. The log is the cluster's, and hears nothing of it.
func (m *Mirror) learn(ctx context.Context, state engine.State) {
	setup, err := m.project.Setup()
	if err != nil {
		return
	}
	r := &Run{project: m.project, id: m.Run, elsewhere: &elsewhere{state, unheard{}}}
	r.configure(setup)
	r.startLearning()
	r.learn(ctx, state.Status == engine.Completed)
}

type unheard struct{ Link }

func (unheard) Record(engine.Event) error { return nil }

// refuseCluster keeps this machine from writing the log of a run that a cluster writes.
func refuseCluster(state engine.State) error {
	if !state.Start.Cluster {
		return nil
	}
	return Usagef("run %s is on a cluster. Give that command to ralphflow-cluster, as in: ralphflow-cluster status %[1]s", state.Start.Run)
}
