package agent

import (
	"context"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/llm"
)

// PassesWithTime reports whether a failure is one to wait out.
func PassesWithTime(failure *llm.Error) bool {
	return failure.Retryable() || failure.Kind == llm.Quota && failure.RetryAfter > 0
}

// Outage spaces out the tries at a model that keeps failing.
type Outage struct {
	limit    time.Duration
	announce func(string)
	pauses   backoff.ExponentialBackOff
}

// NewOutage gives up after limit, and tells announce of each pause.
func NewOutage(limit time.Duration, announce func(string)) *Outage {
	// Quick retries have been made already, so these pauses start long.
	return &Outage{limit, announce, backoff.ExponentialBackOff{InitialInterval: 2 * time.Second, MaxInterval: time.Minute, Multiplier: 2, RandomizationFactor: 0.2}}
}

// Pause waits until the next try is due, unless the outage has lasted too long for one.
func (o *Outage) Pause(ctx context.Context, failure error, retryAfter, lasted time.Duration) (time.Duration, error) {
	left := o.limit - lasted
	switch {
	case o.limit <= 0:
		return 0, failure
	case left <= 0:
		return 0, fmt.Errorf("still failing after %s: %w", o.limit, failure)
	case retryAfter > left:
		return 0, fmt.Errorf("asked to wait %s: %w", retryAfter.Round(time.Second), failure)
	}
	pause := min(max(o.pauses.NextBackOff(), retryAfter), left)
	o.announce(fmt.Sprintf("%s; trying again in %s", clip.Line(failure.Error(), activityBytes-40), pause.Round(time.Second)))
	select {
	case <-time.After(pause):
		return pause, nil
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}
