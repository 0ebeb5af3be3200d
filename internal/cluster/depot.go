package cluster

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/driver"
)

// idleLife is how long a run's folders, and what has been installed there, wait for its next task.
const idleLife = 30 * time.Minute

// depot is a worker's disk: a clone of each remote, and a workshop for each run at hand.
type depot struct {
	dir  string
	env  driver.Env
	lock *flock.Flock

	mu     sync.Mutex
	caches map[string]*checkpoint.Repo
	shops  map[string]*shop
}

type shop struct {
	cache  *checkpoint.Repo
	folder string
	// users and expiry are guarded by the depot's mutex.
	users  int
	expiry *time.Timer

	opening  sync.Mutex
	workshop *driver.Workshop
}

// openDepot takes the first numbered folder under parent that no other worker has.
func openDepot(parent string, env driver.Env) (*depot, error) {
	for n := 1; ; n++ {
		dir := filepath.Join(parent, fmt.Sprint(n))
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
		dir, err := filepath.EvalSymlinks(dir)
		if err != nil {
			return nil, err
		}
		d := &depot{dir: dir, env: env, lock: flock.New(filepath.Join(dir, "lock")), caches: map[string]*checkpoint.Repo{}, shops: map[string]*shop{}}
		if mine, err := d.lock.TryLock(); err != nil {
			return nil, err
		} else if mine {
			return d, os.RemoveAll(filepath.Join(dir, "runs"))
		}
	}
}

// cacheOf needs the mutex.
func (d *depot) cacheOf(ctx context.Context, remote string) (*checkpoint.Repo, error) {
	if d.caches[remote] == nil {
		sum := sha256.Sum256([]byte(remote))
		cache, err := checkpoint.OpenCache(ctx, filepath.Join(d.dir, "clones", fmt.Sprintf("%x", sum[:8])), d.env)
		if err != nil {
			return nil, err
		}
		d.caches[remote] = cache
	}
	return d.caches[remote], nil
}

func (d *depot) remote(ctx context.Context, site driver.Site) (*checkpoint.Remote, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	cache, err := d.cacheOf(ctx, site.Remote)
	if err != nil {
		return nil, err
	}
	return cache.Remote(site.Remote, site.Run), nil
}

// with lends a run's workshop.
func (d *depot) with(ctx context.Context, site driver.Site, use func(*driver.Workshop) error) error {
	s, err := d.enter(ctx, site)
	if err != nil {
		return err
	}
	defer d.leave(site.Run, s)
	s.opening.Lock()
	if s.workshop == nil {
		if s.workshop, err = driver.OpenWorkshop(ctx, d.env, s.cache, site, s.folder, "worker-"+strings.ToLower(rand.Text()[:10])); err != nil {
			s.workshop, err = nil, errors.Join(err, s.cache.Reclaim(ctx, s.folder, site.Run))
		}
	}
	s.opening.Unlock()
	if err != nil {
		return err
	}
	return use(s.workshop)
}

func (d *depot) enter(ctx context.Context, site driver.Site) (*shop, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.shops[site.Run] == nil {
		cache, err := d.cacheOf(ctx, site.Remote)
		if err != nil {
			return nil, err
		}
		d.shops[site.Run] = &shop{cache: cache, folder: filepath.Join(d.dir, "runs", filepath.Base(site.Run))}
	}
	s := d.shops[site.Run]
	if s.users++; s.expiry != nil {
		s.expiry.Stop()
	}
	return s, nil
}

func (d *depot) leave(run string, s *shop) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if s.users--; s.users > 0 {
		return
	}
	s.expiry = time.AfterFunc(idleLife, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		_ = d.clear(run) // What is left goes when the worker next starts.
	})
}

// clear removes a run's folders unless they are in use. It needs the mutex.
func (d *depot) clear(run string) error {
	s := d.shops[run]
	if s == nil || s.users > 0 {
		return nil
	}
	if delete(d.shops, run); s.workshop == nil {
		return nil
	}
	return errors.Join(s.workshop.Close(), s.cache.Reclaim(context.Background(), s.folder, run))
}

func (d *depot) close() (err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for run := range d.shops {
		err = errors.Join(err, d.clear(run))
	}
	return errors.Join(err, d.lock.Close())
}
