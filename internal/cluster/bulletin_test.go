package cluster

import (
	"slices"
	"testing"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/workflow/v1"

	"github.com/ralphflow/ralphflow/internal/agent"
)

func TestAWaitStaysUpUntilItIsOver(t *testing.T) {
	b := &board{}
	b.post(agent.Activity{Kind: agent.Waiting, Text: "overloaded"})
	if b.post(agent.Activity{Kind: agent.Thinking}); b.read().Text != "overloaded" {
		t.Errorf("another try leaves %v", b.read())
	}
	b.endWait()
	if b.post(agent.Activity{Kind: agent.Thinking}); b.read().Kind != agent.Thinking {
		t.Errorf("after the wait there is %v", b.read())
	}
}

func TestAWaitMattersMostAndALostWorkerSaysNothing(t *testing.T) {
	wait, older, newer := bulletin{agent.Waiting, "overloaded", 1}, bulletin{agent.Tool, "ls", 2}, bulletin{agent.Thinking, "", 3}
	pending := func(state enums.PendingActivityState, b bulletin) *workflow.PendingActivityInfo {
		details, err := payloads.ToPayloads(b)
		if err != nil {
			t.Fatal(err)
		}
		return &workflow.PendingActivityInfo{State: state, HeartbeatDetails: details}
	}
	const started = enums.PENDING_ACTIVITY_STATE_STARTED
	got := bulletinsOf([]*workflow.PendingActivityInfo{
		pending(started, wait), pending(started, newer), pending(started, older), pending(started, bulletin{}), {State: started},
		pending(enums.PENDING_ACTIVITY_STATE_SCHEDULED, bulletin{agent.Waiting, "lost", 4}),
	})
	if want := []bulletin{older, newer, wait}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
