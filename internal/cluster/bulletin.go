package cluster

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflow/v1"

	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/clip"
)

// longestBulletin is small because Temporal puts the last heartbeat of a lost worker in the history.
const longestBulletin = 300

// board has the bulletin that an activity's next heartbeat is to carry. It is safe for concurrent use.
type board struct {
	mu     sync.Mutex
	latest bulletin
}

// post keeps a wait up through the tries that are part of it, or a heartbeat would seldom catch it.
func (b *board) post(a agent.Activity) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if a.Kind != agent.Thinking || b.latest.Kind != agent.Waiting {
		b.latest = bulletin{a.Kind, clip.Line(a.Text, longestBulletin), time.Now().UnixNano()}
	}
}

// endWait says that what was waited for has answered.
func (b *board) endWait() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.latest.Kind == agent.Waiting {
		b.latest = bulletin{}
	}
}

func (b *board) read() bulletin {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.latest
}

// bulletinsOf returns those of the activities that are with a worker. The one that matters most is last: a wait, or else the newest.
func bulletinsOf(activities []*workflow.PendingActivityInfo) []bulletin {
	var waits, others []bulletin
	for _, pending := range activities {
		var b bulletin
		switch {
		case pending.GetState() == enums.PENDING_ACTIVITY_STATE_SCHEDULED: // Its last heartbeat is a lost worker's.
		case payloads.FromPayloads(pending.GetHeartbeatDetails(), &b) != nil, b.Kind == "":
		case b.Kind == agent.Waiting:
			waits = append(waits, b)
		default:
			others = append(others, b)
		}
	}
	byTime := func(a, b bulletin) int { return cmp.Compare(a.Posted, b.Posted) }
	slices.SortFunc(waits, byTime)
	slices.SortFunc(others, byTime)
	return append(others, waits...)
}
