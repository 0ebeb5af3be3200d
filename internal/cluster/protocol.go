// Package cluster runs the engine inside a Temporal workflow, and its tasks as activities
// on any number of workers. Files travel through a git remote, never through Temporal.
package cluster

import (
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/driver"
)

// These names and types are in the histories of runs in flight, so they can only be added to.

const (
	runWorkflow    = "ralphflow.run"
	settleWorkflow = "ralphflow.settle"

	performActivity  = "ralphflow.perform"
	archiveActivity  = "ralphflow.archive"
	announceActivity = "ralphflow.announce"
	settleActivity   = "ralphflow.settle"

	commandUpdate  = "command"
	progressSignal = "progress"

	statusQuery     = "status"
	stateQuery      = "state"
	postingsQuery   = "postings"
	assignmentQuery = "assignment"
	pulseQuery      = "pulse"
	aliveQuery      = "alive"

	// The types of errors that trying again would not mend.
	usageError = "usage"
	faultError = "fault"
	staleError = "stale"
)

// maxEvent keeps a payload within Temporal's 2 MB.
const maxEvent = 1 << 20

func workflowID(run string) string { return "ralphflow/" + run }

// A worker has its slots for each of these queues, so that a check never waits
// for an agent. The task queue itself has the rest, which waits for neither.
const (
	agentsQueue = "/agents"
	checksQueue = "/checks"
)

// input begins a run, or carries it into a new history.
type input struct {
	Site driver.Site
	// WorkerTimeout is how long a worker may be silent before its task goes to another.
	WorkerTimeout time.Duration
	// HistoryLength is the number of Temporal's events after which the run moves to a new history.
	HistoryLength int
	// Start is set in the first history, and State in the others.
	Start *engine.Event `json:",omitempty"`
	State *engine.State `json:",omitempty"`
	// Transcripts has the latest tree of each conversation that may go on.
	Transcripts map[int]string
	// Tip is the last commit of the run's branch.
	Tip string
}

// ticket is all that a history holds of a task. The worker asks for the rest.
type ticket struct {
	Site        driver.Site
	Task        engine.TaskID
	Transcripts string `json:",omitempty"`
	Tip         string
	Issued      time.Time
}

// stretch is a part of the log that is to go to the remote.
type stretch struct {
	Site           driver.Site
	After, Through int
}

// page is a part of the log.
type page struct {
	Site driver.Site
	// Archived is the Seq of the last event that only the remote has.
	Archived int
	Postings []driver.Posting
	// Last is the Seq of the latest event.
	Last int
	// Busy is set while a task or its cancellation is under way.
	Busy bool
}

// pulse is what a task has to know of the run while it works.
type pulse struct {
	Wanted bool
	Notes  []engine.Note
	Votes  []engine.Verdict
}

// bulletin is a heartbeat's detail: what its task is doing now, if anything is known.
type bulletin struct {
	Kind agent.ActivityKind
	Text string
	// Posted is in nanoseconds by the worker's clock. It tells a bulletin from the same words again.
	Posted int64
}

// command is what a person asks of a run.
type command struct {
	Event     engine.Event
	KeepFiles bool
}

// proposal asks a worker for the settings of a run.
type proposal struct {
	Site    driver.Site
	State   engine.State
	Choices driver.Choices
}
