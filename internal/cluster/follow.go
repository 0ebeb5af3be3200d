package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/driver"
)

const pollInterval = 250 * time.Millisecond

func (c *Cluster) mirror(project *driver.Project, run string) *driver.Mirror {
	if c.mirrors[run] == nil {
		c.mirrors = map[string]*driver.Mirror{run: project.Mirror(run)}
	}
	return c.mirrors[run]
}

// sayingWaits returns a context under which the person hears of a remote that takes long.
func (c *Cluster) sayingWaits(ctx context.Context) context.Context {
	return checkpoint.OnSlowRemote(ctx, func(wait string) func() {
		c.say("Still %s.", wait)
		return func() {}
	})
}

// Sync brings a run's files in the project up to date. It need not have any yet.
func (c *Cluster) Sync(ctx context.Context, project *driver.Project, run string) error {
	_, err := c.sync(c.sayingWaits(ctx), c.mirror(project, run))
	return err
}

// Follow syncs a run until it stops or ctx is done, and tells what its workers are doing. It says when it loses touch, and keeps trying.
func (c *Cluster) Follow(ctx context.Context, project *driver.Project, run string, tell func(agent.Activity)) error {
	ctx, m := c.sayingWaits(ctx), c.mirror(project, run)
	var told []bulletin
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
		for _, b := range at.bulletins {
			if !slices.Contains(told, b) {
				tell(agent.Activity{Kind: b.Kind, Text: b.Text})
			}
		}
		told = at.bulletins
		// A busy run is asked less often, which spares its workers and the remote.
		time.Sleep(min(pollInterval+4*took, time.Second))
	}
}

// sighting is a run's workflow, as last seen.
type sighting struct {
	page
	// queue is empty if Temporal knows of no such workflow.
	queue            string
	open, terminated bool
	bulletins        []bulletin
	// unarchived is why the last try to put the log on the remote failed, while another is due.
	unarchived string
}

var errEnded = errors.New("it cannot go on there")

func (c *Cluster) describe(ctx context.Context, m *driver.Mirror) (at sighting, err error) {
	if err := c.connect(ctx, m.Whereabouts); err != nil {
		return at, err
	}
	err = c.ofServer(ctx, func(ctx context.Context) error {
		described, err := c.temporal.DescribeWorkflow(ctx, workflowID(m.Run), "")
		if _, gone := errors.AsType[*serviceerror.NotFound](err); gone {
			return nil
		} else if err != nil {
			return err
		}
		about := described.RawResponse
		status := about.GetWorkflowExecutionInfo().GetStatus()
		at.open = status == enums.WORKFLOW_EXECUTION_STATUS_RUNNING || status == enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW
		at.terminated = status == enums.WORKFLOW_EXECUTION_STATUS_TERMINATED
		at.queue, at.bulletins = about.GetExecutionConfig().GetTaskQueue().GetName(), bulletinsOf(about.GetPendingActivities())
		for _, pending := range about.GetPendingActivities() {
			if pending.GetActivityType().GetName() == archiveActivity {
				at.unarchived = pending.GetLastFailure().GetMessage()
			}
		}
		return nil
	})
	return at, err
}

// intake is a way for a run's log to come into the project.
type intake struct {
	// fetch has the remote's part of the log brought, and take adds postings.
	fetch func(context.Context) error
	take  func(context.Context, []driver.Posting) error
}

// sync brings a run's log, and all that it refers to.
func (c *Cluster) sync(ctx context.Context, m *driver.Mirror) (at sighting, err error) {
	state, err := m.State()
	if err == nil {
		err = m.FetchArrears(ctx)
	}
	if state.Status.Finished() && err != nil && ctx.Err() == nil {
		c.warnUnfetched(m, err)
		return at, nil
	}
	if err != nil || state.Status.Finished() {
		return at, err
	}
	if at, err = c.describe(ctx, m); err != nil {
		return at, err
	}
	at.page, err = c.readLog(ctx, m, at, intake{func(ctx context.Context) error { return m.Remote().Fetch(ctx) }, m.Take})
	if err == nil && at.open {
		var now bulletin
		if n := len(at.bulletins); n > 0 {
			now = at.bulletins[n-1]
		}
		m.NoteActivity(cmp.Or(now.Text, string(now.Kind)))
	}
	return at, err
}

// readLog takes the events that are new here, from a worker or the remote.
func (c *Cluster) readLog(ctx context.Context, m *driver.Mirror, at sighting, in intake) (p page, err error) {
	if !at.open && !at.terminated {
		return p, c.readEnded(ctx, m, in)
	}
	p, err = c.readHistory(ctx, m, at.queue, in)
	if at.terminated && ctx.Err() == nil {
		// A history that no worker can answer for is a reason to terminate, so that is no obstacle.
		if err = c.readEnded(ctx, m, in); errors.Is(err, errEnded) {
			if err = m.Abandon(ctx, "The run's workflow was terminated in Temporal."); err == nil {
				c.fetchBriefly(ctx, m)
			}
		}
	}
	return p, err
}

// readHistory takes the events that are new here from a worker, and returns the last page.
func (c *Cluster) readHistory(ctx context.Context, m *driver.Mirror, queue string, in intake) (p page, err error) {
	state, err := m.State()
	if err != nil {
		return p, err
	}
	for {
		if p, err = c.pageAfter(ctx, queue, m.Run, state.Seq); err != nil {
			return p, err
		}
		if err := m.Locate(driver.Whereabouts{Remote: p.Site.Remote, Temporal: c.at.Temporal, Namespace: c.at.Namespace}); err != nil {
			return p, err
		}
		if p.Archived > state.Seq {
			if err := readArchive(ctx, m, state.Seq, in); err != nil {
				return p, err
			}
		}
		if err := in.take(ctx, p.Postings); err != nil {
			return p, err
		}
		if state, err = m.State(); err != nil || state.Seq >= p.Last {
			return p, err
		}
		if state.Seq < p.Archived {
			return p, m.Gap(state.Seq)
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

// readEnded needs no worker, and works after Temporal has forgotten the run.
func (c *Cluster) readEnded(ctx context.Context, m *driver.Mirror, in intake) error {
	state, err := m.State()
	if err == nil && m.Whereabouts.Remote == "" {
		err = m.LocateRemote(ctx, c.remote)
	}
	if err == nil {
		err = readArchive(ctx, m, state.Seq, in)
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
func readArchive(ctx context.Context, m *driver.Mirror, after int, in intake) error {
	if err := in.fetch(ctx); err != nil {
		return err
	}
	remote := m.Remote()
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
	return in.take(ctx, postings)
}
