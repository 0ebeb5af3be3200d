package phase

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ralphflow/ralphflow/internal/agent"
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
