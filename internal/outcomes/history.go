package outcomes

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"

	"github.com/ralphflow/ralphflow/artifacts"
)

// cacheVersion rises whenever the same log would be read differently, or split into other terms.
const cacheVersion = 2

// cache saves folding the logs that have not changed. It can be deleted at any time.
type cache struct {
	Version int
	Runs    map[string]cached
}

type cached struct {
	Stamp stamp
	Run   Run
}

// stamp changes when a run's log does.
type stamp struct {
	Size, Modified int64
	Local          bool
}

// Load returns every run that can be read, newest first. The error is about the others.
// If ctx ends first it returns none, since a part would miscount, and leaves the next call less to read.
func Load(ctx context.Context, store artifacts.Store) ([]Run, error) {
	ids, err := store.List()
	file := filepath.Join(filepath.Dir(store.Master), "outcomes.json")
	var old cache
	if data, readErr := os.ReadFile(file); readErr != nil || json.Unmarshal(data, &old) != nil || old.Version != cacheVersion {
		old = cache{}
	}
	fresh, changed := cache{cacheVersion, map[string]cached{}}, false
	var runs []Run
	for _, id := range ids {
		known, found := old.Runs[id]
		now, readErr := stampOf(store, id)
		if readErr == nil && (!found || known.Stamp != now) {
			if ctx.Err() != nil {
				continue
			}
			known.Run, readErr = read(store, id)
			known.Stamp, known.Run.Local, changed = now, now.Local, changed || readErr == nil
		}
		if err = errors.Join(err, readErr); readErr == nil {
			fresh.Runs[id], runs = known, append(runs, known.Run)
		}
	}
	if changed || len(fresh.Runs) != len(old.Runs) {
		if data, encodeErr := json.Marshal(fresh); encodeErr == nil {
			_ = maybe.WriteFile(file, data, 0o600) // Without it the next call is only slower.
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return runs, err
}

func stampOf(store artifacts.Store, id string) (stamp, error) {
	dir := store.Dir(id)
	info, err := os.Stat(filepath.Join(dir, "events.jsonl"))
	if err != nil {
		return stamp{}, err
	}
	return stamp{info.Size(), info.ModTime().UnixNano(), dir == filepath.Join(store.Master, id)}, nil
}
