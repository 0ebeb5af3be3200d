package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/driver"
)

const pollInterval = 250 * time.Millisecond

func (c *Cluster) mirror(project *driver.Project, run string) *driver.Mirror {
	if c.mirrors[run] == nil {
		c.mirrors = map[string]*driver.Mirror{run: project.Mirror(run)}
	}
	return c.mirrors[run]
}

// Sync brings a run's files in the project up to date. It need not have any yet.
func (c *Cluster) Sync(ctx context.Context, project *driver.Project, run string) error {
	_, err := c.sync(ctx, c.mirror(project, run))
	return err
}

// Follow syncs a run until it stops or ctx is done. It says when it loses touch, and keeps trying.
func (c *Cluster) Follow(ctx context.Context, project *driver.Project, run string) error {
	m := c.mirror(project, run)
	for lost := ""; ; {
		began := time.Now()
		at, err := c.sync(ctx, m)
		took := time.Since(began)
		state, stateErr := m.State()
		if err == nil && state.Status == engine.Running && at.unarchived != "" {
			err = fmt.Errorf("the run cannot go on until its log is on the remote. %s", at.unarchived)
		}
		switch {
		case ctx.Err() != nil, stateErr != nil, errors.Is(err, errEnded):
			return cmp.Or(ctx.Err(), stateErr, err)
		case err == nil && state.Status != engine.Running:
			return nil
		case err == nil && lost != "":
			lost = ""
			c.say("In touch with the run again.")
		case err != nil && lost == "":
			lost = err.Error()
			c.say("Waiting, because %s", lost)
		}
		// A busy run is asked less often, which spares its workers and the remote.
		time.Sleep(min(pollInterval+4*took, time.Second))
	}
}

// sighting is a run's open workflow, as last seen.
type sighting struct {
	page
	queue string
	// unarchived is why the last try to put the log on the remote failed, while another is due.
	unarchived string
}

var errEnded = errors.New("it cannot go on there")

func (c *Cluster) sync(ctx context.Context, m *driver.Mirror) (at sighting, err error) {
	state, err := m.State()
	if err != nil || state.Status.Finished() {
		return at, err
	}
	if err := c.connect(ctx, m.Whereabouts); err != nil {
		return at, err
	}
	open, terminated := false, false
	err = c.ofServer(ctx, func(ctx context.Context) error {
		described, err := c.temporal.DescribeWorkflow(ctx, workflowID(m.Run), "")
		if _, gone := errors.AsType[*serviceerror.NotFound](err); gone {
			return nil
		} else if err != nil {
			return err
		}
		about := described.RawResponse
		status := about.GetWorkflowExecutionInfo().GetStatus()
		open = status == enums.WORKFLOW_EXECUTION_STATUS_RUNNING || status == enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW
		terminated = status == enums.WORKFLOW_EXECUTION_STATUS_TERMINATED
		at.queue = about.GetExecutionConfig().GetTaskQueue().GetName()
		for _, pending := range about.GetPendingActivities() {
			if pending.GetActivityType().GetName() == archiveActivity {
				at.unarchived = pending.GetLastFailure().GetMessage()
			}
		}
		return nil
	})
	if err != nil {
		return at, err
	}
	if !open && !terminated {
		return at, c.syncEnded(ctx, m)
	}
	at.page, err = c.readHistory(ctx, m, at.queue, state.Seq)
	if terminated && ctx.Err() == nil {
		// A history that no worker can answer for is a reason to terminate, so that is no obstacle.
		if err = c.syncEnded(ctx, m); errors.Is(err, errEnded) {
			err = m.Abandon(ctx, "The run's workflow was terminated in Temporal.")
		}
	}
	return at, err
}

// readHistory takes the events after a Seq from a worker, and returns the last page.
func (c *Cluster) readHistory(ctx context.Context, m *driver.Mirror, queue string, after int) (p page, err error) {
	for {
		if p, err = c.pageAfter(ctx, queue, m.Run, after); err != nil {
			return p, err
		}
		if err := m.Locate(driver.Whereabouts{Remote: p.Site.Remote, Temporal: c.at.Temporal, Namespace: c.at.Namespace}); err != nil {
			return p, err
		}
		if p.Archived > after {
			if err := readArchive(ctx, m, after); err != nil {
				return p, err
			}
		}
		if err := m.Take(ctx, p.Postings); err != nil {
			return p, err
		}
		state, err := m.State()
		if after = state.Seq; err != nil || after >= p.Last {
			return p, err
		}
		if after < p.Archived {
			return p, m.Gap(after)
		}
	}
}

func (c *Cluster) pageAfter(ctx context.Context, queue, run string, seq int) (p page, err error) {
	err = c.ofWorker(ctx, queue, func(ctx context.Context) error {
		answer, err := c.temporal.QueryWorkflow(ctx, workflowID(run), "", postingsQuery, seq)
		if err != nil {
			return err
		}
		return answer.Get(&p)
	})
	return p, err
}

// syncEnded needs no worker, and works after Temporal has forgotten the run.
func (c *Cluster) syncEnded(ctx context.Context, m *driver.Mirror) error {
	state, err := m.State()
	if err == nil && m.Whereabouts.Remote == "" {
		err = m.LocateRemote(ctx, c.remote)
	}
	if err == nil {
		err = readArchive(ctx, m, state.Seq)
	}
	if err != nil {
		return err
	}
	if state, err = m.State(); err != nil || state.Status.Finished() {
		return err
	}
	return fmt.Errorf("namespace %s at %s has no open workflow for run %s, so %w. If that is the wrong server, name another with --temporal",
		c.at.Namespace, c.at.Temporal, m.Run, errEnded)
}

// readArchive takes the events after a Seq from the remote.
func readArchive(ctx context.Context, m *driver.Mirror, after int) error {
	remote := m.Remote()
	if err := remote.Fetch(ctx); err != nil {
		return err
	}
	names, err := remote.Names(ctx, logPrefix)
	if err != nil {
		return err
	}
	var postings []driver.Posting
	for _, name := range names {
		var through int
		if _, err := fmt.Sscanf(name, logPrefix+"%d-", &through); err != nil || through <= after {
			continue
		}
		lines, err := remote.Get(ctx, name)
		if err != nil {
			return err
		}
		for line := range strings.Lines(lines) {
			var posting driver.Posting
			if err := json.Unmarshal([]byte(line), &posting); err != nil {
				return fmt.Errorf("%s of run %s on the remote is damaged: %w", name, m.Run, err)
			}
			// A part whose push was taken for failed is repeated in the next.
			if posting.Event.Seq > after {
				postings, after = append(postings, posting), posting.Event.Seq
			}
		}
	}
	return m.Take(ctx, postings)
}
