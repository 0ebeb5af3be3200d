package cluster

import (
	"compress/gzip"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"google.golang.org/protobuf/proto"

	"github.com/ralphflow/ralphflow/engine"
)

// The histories are those of real runs; docs/cluster.md says how to add more. One that no longer
// replays stands for runs in flight that the change would break, so none is ever replaced.
func histories(t *testing.T) map[string]*history.History {
	files, _ := filepath.Glob("testdata/*.json.gz")
	if len(files) == 0 {
		t.Fatal("there are no histories")
	}
	all := map[string]*history.History{}
	for _, name := range files {
		file, err := os.Open(name)
		if err != nil {
			t.Fatal(err)
		}
		text, err := gzip.NewReader(file)
		if err == nil {
			all[name], err = client.HistoryFromJSON(text, client.HistoryJSONOptions{})
		}
		if _ = file.Close(); err != nil {
			t.Fatal(err)
		}
	}
	return all
}

func replay(h *history.History) error {
	replayer, err := worker.NewWorkflowReplayerWithOptions(worker.WorkflowReplayerOptions{DataConverter: payloads, DisableDeadlockDetection: true})
	if err != nil {
		return err
	}
	registerWorkflows(replayer)
	return replayer.ReplayWorkflowHistory(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), h)
}

func TestRecordedHistoriesReplay(t *testing.T) {
	for name, h := range histories(t) {
		if err := replay(h); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheHistoriesHaveEveryCommandAndATimeBudget(t *testing.T) {
	var text strings.Builder
	for _, h := range histories(t) {
		for _, event := range h.GetEvents() {
			text.WriteString(event.GetEventType().String() + " " + event.GetActivityTaskScheduledEventAttributes().GetActivityId() + "\n")
			for _, argument := range event.GetWorkflowExecutionUpdateAcceptedEventAttributes().GetAcceptedRequest().GetInput().GetArgs().GetPayloads() {
				text.Write(argument.GetData())
			}
		}
	}
	for _, want := range []engine.EventType{engine.Steer, engine.StepReset, engine.Rewind, engine.WorkflowResumed, engine.WorkflowCancelled} {
		if !strings.Contains(text.String(), `"`+string(want)+`"`) {
			t.Errorf("no history has the command %s", want)
		}
	}
	for what, want := range map[string]string{
		"a rejection": `"outcome":"rejected"`, "a time budget that ran out": "TimerFired", "a sub-workflow": "do build/inner", "a parallel step": "do both/left",
	} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("no history has %s", what)
		}
	}
}

func TestAReplayNoticesAnotherDecision(t *testing.T) {
	changed := 0
	for name, h := range histories(t) {
		for _, event := range h.GetEvents() {
			for _, result := range event.GetActivityTaskCompletedEventAttributes().GetResult().GetPayloads() {
				if text := string(result.GetData()); changed == 0 && strings.Contains(text, `"vote_result"`) && strings.Contains(text, `"outcome":"failed"`) {
					result.Data, changed = []byte(strings.Replace(text, `"outcome":"failed"`, `"outcome":"passed"`, 1)), 1
					if replay(h) == nil {
						t.Errorf("%s replays with a verdict turned round", name)
					}
				}
			}
		}
	}
	if changed == 0 {
		t.Error("no history has a failed vote")
	}
}

func TestOnlyLargePayloadsAreCompressed(t *testing.T) {
	small, large := &common.Payload{Data: []byte("{}")}, &common.Payload{Data: []byte(strings.Repeat("a list of files, ", 1<<18))}
	coded, err := codec{}.Encode([]*common.Payload{small, large})
	if err != nil || coded[0] != small || len(coded[1].GetData()) > leastCompressed {
		t.Fatalf("%v, %d bytes", err, len(coded[1].GetData()))
	}
	if plain, err := (codec{}).Decode(coded); err != nil || plain[0] != small || !proto.Equal(plain[1], large) {
		t.Errorf("they do not come back: %v", err)
	}
}
