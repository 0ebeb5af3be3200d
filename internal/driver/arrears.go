package driver

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2/maybe"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/phase"
)

const arrearsFile = "unfetched.json"

// arrears is what a Mirror's log refers to, and has yet to come from the remote.
// While its file is there, the checkpoints and the branch may be missing too.
type arrears struct {
	V int `json:"v"`
	// Transcripts has their trees, oldest first.
	Transcripts []string `json:"transcripts,omitempty"`
	// BranchTrouble is why the branch did not come, if all else has.
	BranchTrouble string `json:"branch_trouble,omitempty"`
}

func (m *Mirror) arrears() (owed arrears, found bool) {
	data, err := os.ReadFile(m.file(arrearsFile))
	_ = json.Unmarshal(data, &owed) // Without it, the checkpoints and the branch are still fetched.
	return owed, err == nil
}

func (m *Mirror) owe(owed arrears) error {
	owed.V = 1
	data, err := json.Marshal(owed)
	return errors.Join(err, os.MkdirAll(m.project.home(m.Run), 0o700), maybe.WriteFile(m.file(arrearsFile), data, 0o600))
}

// InArrears reports whether the log refers to something that has not been fetched.
func (m *Mirror) InArrears() bool {
	_, found := m.arrears()
	return found
}

// BranchTrouble returns why the run's branch could not be brought up to date here, or "".
func (m *Mirror) BranchTrouble() string {
	owed, _ := m.arrears()
	return owed.BranchTrouble
}

// FetchArrears brings what TakeLog, or a fetch that failed, has left on the remote.
func (m *Mirror) FetchArrears(ctx context.Context) error {
	if !m.InArrears() {
		return nil
	}
	lock, err := m.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	owed, found := m.arrears()
	state, err := m.State()
	if err != nil || !found || state.Status == "" {
		return err
	}
	if owed.BranchTrouble != "" {
		// All else is here, and may have been edited since. Every command tries this, so none waits long.
		return m.bringBranch(ctx, 10*time.Second)
	}
	if err = m.bring(ctx, owed.Transcripts, state); err == nil && state.Status != engine.Running {
		m.learn(context.WithoutCancel(ctx), state)
	}
	return err
}

// bring fetches transcripts and what a state refers to, which settles the arrears. A branch
// that does not come stays owed, and is no error: the run can be read and answered without.
func (m *Mirror) bring(ctx context.Context, transcripts []string, state engine.State) error {
	repo, remote, deliverables := m.project.repo, m.Remote(), artifacts.DeliverablesDir(m.Run)
	if err := remote.Need(ctx, append(treesOf(state), append(transcripts, state.Committable)...)...); err != nil {
		return err
	}
	m.fetched = time.Now()
	for _, tree := range transcripts {
		if err := repo.Extract(ctx, tree, "", phase.TranscriptsDir(m.project.home(m.Run))); err != nil {
			return err
		}
	}
	if state.Status != engine.Running {
		if err := repo.Extract(ctx, state.Tree, deliverables, filepath.Join(m.project.Root, deliverables)); err != nil {
			return err
		}
	}
	if state.Status == engine.Completed || state.Status != engine.Running && state.CommitBase != state.Origin {
		return m.bringBranch(ctx, 0)
	}
	return m.settle()
}

// bringBranch takes a patience of 0 for the remote's usual limit.
func (m *Mirror) bringBranch(ctx context.Context, patience time.Duration) error {
	fetching, stop := context.WithCancel(ctx)
	defer stop()
	if patience > 0 {
		defer time.AfterFunc(patience, stop).Stop()
	}
	switch err := m.Remote().FetchBranch(fetching, BranchName(m.Run)); {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && fetching.Err() != nil:
		return m.owe(arrears{BranchTrouble: "the remote did not answer within " + patience.String()})
	case err != nil:
		return m.owe(arrears{BranchTrouble: err.Error()})
	}
	return m.settle()
}

func (m *Mirror) settle() error {
	if err := os.Remove(m.file(arrearsFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
