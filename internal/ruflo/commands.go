package ruflo

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/proc"
)

const (
	maxToolOutput = 1 << 20
	maxCommands   = 32
)

// commands runs the shell commands that tools are bound to.
type commands struct {
	dir   string
	env   []string
	turns chan struct{}

	mu       sync.Mutex
	watchdog *proc.Watchdog
}

func newCommands(dir string, env []string) *commands {
	return &commands{dir: dir, env: env, turns: make(chan struct{}, maxCommands)}
}

// run gives a command JSON on its standard input, and ends all that it started.
func (c *commands) run(ctx context.Context, command string, input json.RawMessage, timeout time.Duration, secrets []string) (json.RawMessage, error) {
	select {
	case c.turns <- struct{}{}:
		defer func() { <-c.turns }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	scope, err := c.newScope(secrets)
	if err != nil {
		return nil, err
	}
	defer scope.Close()
	result, err := scope.Run(ctx, proc.Command{
		Script: command, Dir: c.dir, Input: string(input) + "\n", Timeout: timeout, MaxOutput: maxToolOutput, SplitErrors: true,
	})
	switch {
	case err != nil:
		return nil, err
	case result.TimedOut:
		return nil, context.DeadlineExceeded
	case result.ExitCode != 0:
		said := clip.Middle(strings.TrimSpace(result.Output+result.Errors), 2000)
		return nil, fmt.Errorf("the command failed (%s): %s", ending(result), said)
	case len(result.Output) > maxToolOutput:
		return nil, fmt.Errorf("the command printed over %d MB; have it print less", maxToolOutput>>20)
	case !json.Valid([]byte(result.Output)):
		return nil, fmt.Errorf("the command must print one JSON value, and printed %q", clip.Line(result.Output, 200))
	}
	return json.RawMessage(strings.TrimSpace(result.Output)), nil
}

func ending(result proc.Result) string {
	if result.Signal != "" {
		return result.Signal
	}
	return fmt.Sprint("exit ", result.ExitCode)
}

func (c *commands) newScope(secrets []string) (_ *proc.Scope, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.watchdog == nil {
		if c.watchdog, err = proc.StartWatchdog(); err != nil {
			return nil, err
		}
	}
	return c.watchdog.NewScope(slices.DeleteFunc(slices.Clone(c.env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		// Windows ignores the case of a variable's name.
		return slices.ContainsFunc(secrets, func(secret string) bool { return strings.EqualFold(secret, name) })
	})), nil
}

func (c *commands) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.watchdog != nil {
		c.watchdog.Close()
	}
}
