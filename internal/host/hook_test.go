package host

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/ralphflow/ralphflow/internal/host/desk"
)

func TestAPromptOnTheHeelsOfATurnWasHeldBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, c := range []struct {
			name, host string
			idle       time.Time
			want       bool
		}{
			{"within the turn", "codex", time.Time{}, true},
			{"straight after it", "claude", time.Now(), true},
			{"later", "claude", time.Now().Add(-2 * time.Second), false},
			{"in a host that reports a prompt when it is sent", "opencode", time.Time{}, false},
		} {
			if got := (firing{Hook: Hook{Host: c.host}}).heldBack(desk.Seat{Told: true, Idle: c.idle}); got != c.want {
				t.Errorf("%s: held back is %t", c.name, got)
			}
		}
	})
}
