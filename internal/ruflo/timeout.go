package ruflo

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// within waits for work no longer than timeout. The work runs on to its end,
// so it must be bounded and change nothing that is shared.
func within(ctx context.Context, timeout time.Duration, work func() (object, error)) (object, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var result object
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return result, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// explainTimeout turns a missed deadline into the setting that would move it.
func explainTimeout(err error, key string, timeout time.Duration) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("timed out after %s; if it needs longer, raise the adapter's %s", timeout, key)
	}
	return err
}
