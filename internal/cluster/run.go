package cluster

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/driver"
)

// run is the single writer of a run on a cluster. Temporal replays it, so all that it
// does must follow from its history: no I/O, no clock but the workflow's, no order of a map.
type run struct {
	input
	state engine.State
	// postings is the log since this history began.
	postings []driver.Posting
	// archived is the Seq up to which the remote has the log, and offered that of the last try.
	archived, offered int
	// crew has the tasks that are out, oldest first.
	crew []*errand
	// closing is set while a stop is being announced or the log archived, and unannounced until the former begins.
	closing, unannounced bool
	// stopClock is set while a timer runs for the budget of time.
	stopClock workflow.CancelFunc
	// changed asks for another look at the state.
	changed bool
}

func runToEnd(outer workflow.Context, in input) (engine.Status, error) {
	// Cancelling the workflow cancels the run, which then has its log to save.
	ctx, _ := workflow.NewDisconnectedContext(outer)
	r := &run{input: in}
	if in.State != nil {
		r.state, r.archived, r.offered = *in.State, in.State.Seq, in.State.Seq
	} else if !r.record(ctx, driver.Posting{Event: *in.Start}) {
		return "", errors.New("the run's definition cannot be run")
	}
	if err := r.answer(ctx); err != nil {
		return "", err
	}
	progress := workflow.GetSignalChannel(ctx, progressSignal)
	for {
		for event := (engine.Event{}); progress.ReceiveAsync(&event); event = (engine.Event{}) {
			if event.Type == engine.ModelCall || event.Type == engine.Notice {
				r.record(ctx, driver.Posting{Event: event})
			}
		}
		if outer.Err() != nil {
			r.record(ctx, driver.Posting{Event: engine.Event{Type: engine.WorkflowCancelled}})
		}
		// An activity cannot outlive its history, so a long one takes on no more.
		length := workflow.GetInfo(ctx).GetCurrentHistoryLength()
		full := length > r.HistoryLength || workflow.GetInfo(ctx).GetCurrentHistorySize() > fullHistorySize
		r.dispatch(ctx, full, length > 2*r.HistoryLength+graceLength)
		r.keepTime(ctx)
		if idle := len(r.crew) == 0 && !r.closing; idle && (full || r.state.Status != engine.Running) {
			switch {
			case r.unannounced:
				r.unannounced = false
				r.close(workflow.WithActivityOptions(ctx, r.activityOptions()), announceActivity, r.Site, func() {})
			case r.archived < r.state.Seq:
				r.archive(ctx, full)
			case r.state.Status.Finished():
				return r.state.Status, nil
			case full:
				return "", workflow.NewContinueAsNewError(ctx, runWorkflow, r.carried())
			}
		}
		r.changed = false
		if err := workflow.Await(ctx, func() bool {
			return r.changed || progress.Len() > 0 || outer.Err() != nil && !r.state.Status.Finished()
		}); err != nil {
			return "", err
		}
	}
}

// Temporal ends a workflow at 51,200 events, 10,000 signals or 50 MB. Tasks that are
// still out at twice the usual length and this many more start again in the next history.
const (
	defaultHistoryLength = 4000
	graceLength          = 1500
	fullHistorySize      = 16 << 20
)

// record reports whether the run was waiting for an event.
func (r *run) record(ctx workflow.Context, posting driver.Posting) bool {
	e := &posting.Event
	e.V, e.Seq, e.Time = engine.Version, r.state.Seq+1, workflow.Now(ctx).UTC().Truncate(time.Millisecond)
	next, ok := engine.Apply(r.state, *e)
	if ok {
		r.state, r.postings, r.changed = next, append(r.postings, posting), true
		r.unannounced = r.unannounced || e.Type == engine.WorkflowPaused || next.Status.Finished()
	}
	return ok
}

// interrupt stops the run for a fault, which is no verdict.
func (r *run) interrupt(ctx workflow.Context, reason string) {
	if r.state.Status == engine.Running {
		r.record(ctx, driver.Posting{Event: engine.Event{Type: engine.Notice, Reason: reason}})
		r.record(ctx, driver.Posting{Event: engine.Event{Type: engine.WorkflowInterrupted, Step: r.state.Attempt.Step, Attempt: r.state.Attempt.ID}})
	}
}

// keepTime tells the engine, which has no clock, when the budget of time is used up.
func (r *run) keepTime(ctx workflow.Context) {
	limit := time.Duration(r.state.Settings.Budget.Time)
	due := r.state.Status == engine.Running && r.state.Elapsed < limit
	if !due && r.stopClock != nil {
		r.stopClock()
		r.stopClock = nil
	}
	if !due || r.stopClock != nil {
		return
	}
	ticking, stop := workflow.WithCancel(ctx)
	r.stopClock = stop
	timer := workflow.NewTimer(ticking, r.state.Updated.Add(limit-r.state.Elapsed+time.Millisecond).Sub(workflow.Now(ctx)))
	workflow.Go(ctx, func(ctx workflow.Context) {
		if timer.Get(ctx, nil) == nil && ticking.Err() == nil {
			r.stopClock = nil
			r.record(ctx, driver.Posting{Event: engine.Event{Type: engine.Notice, Reason: "The run is out of time."}})
		}
	})
}

// archive has the log put on the remote, where it outlasts Temporal's retention. A history
// is not left before that is done. A pause is not held up, and may give up.
func (r *run) archive(ctx workflow.Context, leaving bool) {
	if leaving = leaving || r.state.Status.Finished(); !leaving && r.offered == r.state.Seq {
		return
	}
	options := r.activityOptions()
	if leaving {
		options.RetryPolicy.MaximumAttempts = 0
	}
	part := stretch{r.Site, r.archived, r.state.Seq}
	r.offered = part.Through
	r.close(workflow.WithActivityOptions(ctx, options), archiveActivity, part, func() { r.archived = part.Through })
}

// close has an activity done that follows a stop. The run may be set going again meanwhile.
func (r *run) close(ctx workflow.Context, activity string, argument any, succeeded func()) {
	r.closing = true
	done := workflow.ExecuteActivity(ctx, activity, argument)
	workflow.Go(ctx, func(ctx workflow.Context) {
		if done.Get(ctx, nil) == nil {
			succeeded()
		}
		r.closing, r.changed = false, true
	})
}

// carried is what the next history begins with.
func (r *run) carried() input {
	next := r.input
	next.Start, next.State, next.Transcripts = nil, &r.state, maps.Clone(r.Transcripts)
	var live []int
	for thread := range r.state.Threads() {
		live = append(live, thread.Attempt.Conversation)
	}
	maps.DeleteFunc(next.Transcripts, func(conversation int, _ string) bool { return !slices.Contains(live, conversation) })
	return next
}

// since returns a page of the log that fits in a payload.
func (r *run) since(after int) (page, error) {
	p := page{Site: r.Site, Archived: r.state.Seq - len(r.postings), Last: r.state.Seq, Busy: len(r.crew) > 0}
	size := 0
	for _, posting := range r.postings[min(max(after-p.Archived, 0), len(r.postings)):] {
		data, err := json.Marshal(posting)
		if size += len(data); err != nil || size > maxEvent && len(p.Postings) > 0 {
			return p, err
		}
		p.Postings = append(p.Postings, posting)
	}
	return p, nil
}
