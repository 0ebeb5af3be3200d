package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ralphflow/ralphflow/internal/driver"
)

// A remote that fails or hangs must not keep a person from stopping or steering workers that spend money.

// Glance brings the log of a run that is new here, or has ended. It needs the remote only for
// a part that Temporal no longer has, and without it returns driver.ErrBehind.
func (c *Cluster) Glance(ctx context.Context, project *driver.Project, run string) error {
	m := c.mirror(project, run)
	state, err := m.State()
	if err != nil || state.Status.Finished() {
		return err
	}
	at, err := c.describe(ctx, m)
	if err != nil || at.open && state.Status != "" {
		return err
	}
	_, err = c.readLog(ctx, m, at, c.logOnly(m))
	if errors.Is(err, driver.ErrBehind) && !at.open && !at.terminated && at.queue != "" {
		// A worker may still answer for it.
		if _, unanswered := c.readHistory(ctx, m, at.queue, c.logOnly(m)); unanswered == nil {
			return nil
		}
	}
	return err
}

func (c *Cluster) logOnly(m *driver.Mirror) intake {
	return intake{
		fetch: func(ctx context.Context) error { return c.briefly(ctx, m, m.Remote().Fetch) },
		take: func(ctx context.Context, postings []driver.Posting) error {
			waiting, stop := context.WithTimeout(ctx, patience)
			defer stop()
			err := m.TakeLog(waiting, postings)
			if err != nil && waiting.Err() != nil && ctx.Err() == nil {
				c.warnUnfetched(m, fmt.Errorf("another command here is still fetching from the remote %s", m.Whereabouts.Remote))
				return driver.ErrBehind
			}
			return err
		},
	}
}

// fetchBriefly leaves to the next command what does not come soon.
func (c *Cluster) fetchBriefly(ctx context.Context, m *driver.Mirror) {
	_ = c.briefly(ctx, m, m.FetchArrears) // The person has been warned.
}

// briefly gives a remote little time, and none once it has failed, which is a warning and driver.ErrBehind.
func (c *Cluster) briefly(ctx context.Context, m *driver.Mirror, fetch func(context.Context) error) error {
	remote := m.Whereabouts.Remote
	if slices.Contains(c.failed, remote) {
		return driver.ErrBehind
	}
	waiting, stop := context.WithTimeout(ctx, patience)
	defer stop()
	err := fetch(waiting)
	if err == nil || ctx.Err() != nil {
		return err
	}
	if waiting.Err() != nil {
		err = fmt.Errorf("the fetch from the remote %s was not done within %s", remote, patience)
	}
	c.failed = append(c.failed, remote)
	c.warnUnfetched(m, err)
	return driver.ErrBehind
}

func (c *Cluster) warnUnfetched(m *driver.Mirror, cause error) {
	c.say("! The files of run %s here are not up to date: %v\nTo try again: ralphflow-cluster status %[1]s", m.Run, cause)
}
