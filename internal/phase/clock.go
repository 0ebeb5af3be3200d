package phase

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync/atomic"
	"time"

	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/llm"
)

var errTimeout = errors.New("out of time")

// workClock times an agent's work. It leaves out failed requests and the waits
// between them, so that an outage never becomes a failed attempt.
type workClock struct {
	timer *time.Timer
	// left is the time that remained at since.
	left    time.Duration
	since   time.Time
	waiting bool
}

func startWorkClock(limit time.Duration, expire func()) *workClock {
	return &workClock{timer: time.AfterFunc(limit, expire), left: limit, since: time.Now()}
}

func (c *workClock) see(kind agent.ActivityKind) {
	switch {
	case kind == agent.Waiting:
		c.timer.Stop()
	case c.waiting:
		c.timer.Reset(c.left)
	default:
		c.left -= time.Since(c.since)
	}
	c.since, c.waiting = time.Now(), kind == agent.Waiting
}

func (c *workClock) stop() { c.timer.Stop() }

// watchedClient knows for how long a request has gone without any answer.
type watchedClient struct {
	llm.Client
	silentSince atomic.Pointer[time.Time]
}

func (c *watchedClient) Stream(ctx context.Context, req *llm.Request) iter.Seq2[llm.Event, error] {
	return func(yield func(llm.Event, error) bool) {
		c.setSilent(true)
		for event, err := range c.Client.Stream(ctx, req) {
			c.setSilent(false)
			if !yield(event, err) {
				return
			}
		}
	}
}

func (c *watchedClient) setSilent(silent bool) {
	if silent {
		c.silentSince.Store(new(time.Now()))
	} else {
		c.silentSince.Store(nil)
	}
}

// blame says why time ran out: an outage if a silent provider took most of it.
// Under a minute, a slow model cannot be told from a dead one.
func (c *watchedClient) blame(limit time.Duration) error {
	if since := c.silentSince.Load(); since != nil && time.Since(*since) > max(limit/2, time.Minute) {
		return &llm.Error{Kind: llm.Unavailable, Message: fmt.Sprint("no answer for ", time.Since(*since).Round(time.Second))}
	}
	return errTimeout
}
