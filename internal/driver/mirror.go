package driver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2/maybe"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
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

func (m *Mirror) lock(ctx context.Context) (io.Closer, error) {
	defer checkpoint.TellIfSlow(ctx, "waiting for another command here, which is fetching from the remote "+m.Whereabouts.Remote)()
	for {
		if lock, err := acquire(ctx, m.project.runLock(m.Run)); !errors.Is(err, errLocked) || ctx.Err() != nil {
			return lock, err
		}
	}
}

// Take adds the postings that are new here. Before one that stops the run shows, its checkpoints are here.
func (m *Mirror) Take(ctx context.Context, postings []Posting) error {
	return m.take(ctx, postings, true)
}

// TakeLog is Take without the remote. What the postings refer to is left for FetchArrears, or the next Take.
func (m *Mirror) TakeLog(ctx context.Context, postings []Posting) error {
	return m.take(ctx, postings, false)
}

func (m *Mirror) take(ctx context.Context, postings []Posting, fetch bool) error {
	if len(postings) == 0 {
		return nil
	}
	lock, err := m.lock(ctx)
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
	owed, inArrears := m.arrears()
	for _, posting := range postings {
		if posting.Event.Seq != after.Seq+1 {
			return m.Gap(after.Seq)
		}
		var ok bool
		if after, ok = engine.Apply(after, posting.Event); !ok {
			return fmt.Errorf("event %d of run %s does not follow from those here. Upgrade ralphflow-cluster to the workers' version", posting.Event.Seq, m.Run)
		}
		if posting.Transcripts != "" {
			owed.Transcripts = append(owed.Transcripts, posting.Transcripts)
		}
	}
	if len(postings) == 0 {
		return nil
	}
	// While the run goes on, checkpoints may lag by a moment.
	due := after.Status != engine.Running || inArrears || len(owed.Transcripts) > 0 || time.Since(m.fetched) >= 2*pollInterval
	if !fetch {
		err = m.owe(arrears{Transcripts: owed.Transcripts})
	} else if due {
		err = m.bring(ctx, owed.Transcripts, after)
	}
	if err != nil {
		return err
	}
	if err := m.write(state, postings); err != nil || after.Status == engine.Running {
		return err
	}
	if fetch {
		m.learn(context.WithoutCancel(ctx), after)
	}
	return m.log.Settle()
}

// NoteActivity is the Project's.
func (m *Mirror) NoteActivity(text string) { m.project.NoteActivity(m.Run, text) }

// ErrBehind says that a run's log could not be brought up to date here. A command that was sent has taken effect all the same.
var ErrBehind = errors.New("the run's log cannot be read without the remote")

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
	return m.TakeLog(ctx, []Posting{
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
