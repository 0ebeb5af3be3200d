package driver

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/runfiles"
)

// ReadLog shows each event of a run with the state after it. With follow, it
// goes on for as long as the run is live.
func (p *Project) ReadLog(ctx context.Context, run string, follow bool, show func(engine.Event, engine.State)) error {
	if follow && p.Follow != nil && p.Mirror(run).Whereabouts.Remote != "" {
		return p.readFollowing(ctx, run, show)
	}
	err := p.readLog(ctx, run, func() bool { return follow && (p.Live(run) || p.isWatched(run)) }, show)
	if follow && err == nil {
		p.awaitReport(ctx, run)
	}
	return err
}

// awaitReport outwaits the driver of a run that has stopped, which writes the run's files after its last event.
func (p *Project) awaitReport(ctx context.Context, run string) {
	ctx, stop := context.WithTimeout(ctx, time.Minute)
	defer stop()
	for reader := p.Runs.Reader(run); ctx.Err() == nil && p.Live(run); time.Sleep(20 * time.Millisecond) {
		for _, err := range reader.Events() {
			if err != nil {
				return
			}
		}
		if reader.State().Status == engine.Running {
			return
		}
	}
}

func (p *Project) readLog(ctx context.Context, run string, goesOn func() bool, show func(engine.Event, engine.State)) error {
	folder, err := watch(p.Runs.Dir(run))
	if err != nil {
		return err
	}
	defer folder.Close()
	for reader := p.Runs.Reader(run); ; {
		live := goesOn()
		for event, err := range reader.Events() {
			if err != nil {
				return err
			}
			show(event, reader.State())
		}
		if !live || reader.State().Status != engine.Running {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-folder.changed():
		}
	}
}

// Moved reports whether a later state is at another attempt, phase or status.
func Moved(from, to engine.State) bool {
	return to.Seq >= from.Seq && (to.Attempts != from.Attempts || to.Attempt.ID != from.Attempt.ID || to.Tree != from.Tree && to.Attempt.Fan != nil || runfiles.HeaderOf(to) != runfiles.HeaderOf(from))
}

// Await returns a run's state once it has stopped, or ctx is done, or soon after wanted says so.
func (p *Project) Await(ctx context.Context, run string, wanted func(engine.State) bool) (engine.State, error) {
	// Changes come in bursts, and the states within one are of no use to anyone.
	const burst = 250 * time.Millisecond
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	stopSoon := sync.OnceFunc(func() { time.AfterFunc(burst, stop) })
	err := p.ReadLog(ctx, run, true, func(_ engine.Event, state engine.State) {
		if wanted(state) {
			stopSoon()
		}
	})
	if err != nil && ctx.Err() == nil {
		return engine.State{}, err
	}
	return p.Inspect(run)
}

// readFollowing has a run on a cluster brought here while it shows it.
func (p *Project) readFollowing(ctx context.Context, run string, show func(engine.Event, engine.State)) error {
	following, stop := context.WithCancel(ctx)
	ended := make(chan error, 1)
	go func() { ended <- p.Follow(following, p, run) }()
	var marked time.Time
	err := p.readLog(ctx, run, func() bool {
		// The mark is itself a change in the folder that is watched.
		if time.Since(marked) > pollInterval {
			marked, _ = time.Now(), os.WriteFile(p.watchedMark(run), nil, 0o600) // Without it, others only stop following early.
		}
		return len(ended) == 0
	}, show)
	stop()
	if followErr := <-ended; !errors.Is(followErr, context.Canceled) {
		return cmp.Or(err, followErr)
	}
	return err
}

func (p *Project) watchedMark(run string) string { return filepath.Join(p.home(run), "watched") }

// isWatched reports whether some process is bringing a run here from its cluster.
func (p *Project) isWatched(run string) bool {
	info, err := os.Stat(p.watchedMark(run))
	return err == nil && time.Since(info.ModTime()) < 5*pollInterval
}

// MarkShown notes that a person has been shown a run on a cluster up to a state. Its files
// do not tell that, since any command may bring them up to date.
func (p *Project) MarkShown(state engine.State) {
	if run := state.Start.Run; state.Start.Cluster && state.Seq > p.Shown(run) {
		_ = os.WriteFile(filepath.Join(p.home(run), "shown"), []byte(strconv.Itoa(state.Seq)), 0o600) // Without it, a pause is shown once more.
	}
}

// Shown returns the Seq of the last MarkShown, or 0.
func (p *Project) Shown(run string) int {
	data, _ := os.ReadFile(filepath.Join(p.home(run), "shown"))
	seq, _ := strconv.Atoi(string(data))
	return seq
}
