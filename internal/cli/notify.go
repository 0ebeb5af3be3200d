package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
)

// herald sends a run's notifications in the background, so that neither a question nor the run waits for them.
type herald struct {
	screen  *console.Screen
	sending []chan error
	warned  string
}

func (h *herald) announce(ctx context.Context, project *driver.Project, state engine.State) {
	sent := make(chan error, 1)
	h.sending = append(h.sending, sent)
	go func() { sent <- project.Notify(ctx, state) }()
}

// warn reports on those that have been sent. With wait, that is all of them.
func (h *herald) warn(wait bool) {
	for ; len(h.sending) > 0 && (wait || len(h.sending[0]) > 0); h.sending = h.sending[1:] {
		if err := <-h.sending[0]; err != nil && err.Error() != h.warned {
			h.warned = err.Error()
			warnOf(h.screen, h.warned)
		}
	}
}

func warnOf(screen *console.Screen, lines string) {
	for line := range strings.Lines(lines) {
		screen.Line(console.Yellow, "! %s", strings.TrimSuffix(line, "\n"))
	}
}

// notify looks at the targets, and contacts none.
func (c *checkup) notify(setup driver.Setup, getenv func(string) string) {
	for _, target := range setup.Notify {
		if err := target.Check(getenv); err != nil {
			c.warnings = append(c.warnings, fmt.Errorf("%s cannot be notified: %w", target, err))
		} else {
			c.ok("notify: %s, on %s", target, strings.Join(target.Events, ", "))
		}
	}
}
