package phase

import (
	"context"
	"errors"
	"iter"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/llm"
)

func TestAnOutageUsesNoneOfAStepsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var expired atomic.Bool
		clock := startWorkClock(10*time.Minute, func() { expired.Store(true) })
		spend := func(kind agent.ActivityKind, minutes time.Duration) {
			clock.see(kind)
			time.Sleep(minutes * time.Minute)
			synctest.Wait()
		}
		spend(agent.Tool, 4)
		spend(agent.Thinking, 5) // This request fails.
		spend(agent.Waiting, 30)
		spend(agent.Thinking, 5)
		if expired.Load() {
			t.Fatal("out of time after 9 minutes of work")
		}
		if spend(agent.Tool, 2); !expired.Load() {
			t.Fatal("still going after 11 minutes of work")
		}
	})
}

type silentClient struct{}

func (silentClient) Stream(ctx context.Context, _ *llm.Request) iter.Seq2[llm.Event, error] {
	return func(func(llm.Event, error) bool) { <-ctx.Done() }
}

func TestATimeoutIsAnOutageWhenASilentProviderTookMostOfIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := &watchedClient{Client: silentClient{}}
		go func() { _, _ = llm.Collect(client.Stream(t.Context(), nil)) }()
		time.Sleep(6 * time.Minute)
		if err := client.blame(10 * time.Minute); !isProviderError(err) {
			t.Errorf("6 minutes of 10: got %v", err)
		}
		if err := client.blame(time.Hour); !errors.Is(err, errTimeout) {
			t.Errorf("6 minutes of 60: got %v", err)
		}
	})
}
