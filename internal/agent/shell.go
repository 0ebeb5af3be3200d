package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/internal/proc"
)

const (
	defaultShellTimeout = 2 * time.Minute
	maxShellTimeout     = 30 * time.Minute
	shellOutputBytes    = 16 << 10
)

type shellInput struct {
	Command  string `json:"command"`
	TimeoutS int    `json:"timeout_s,omitempty" jsonschema:"Seconds; default 120, at most 1800"`
}

func (in shellInput) subject() string { return in.Command }

func (in shellInput) timeout() time.Duration {
	if in.TimeoutS <= 0 {
		return defaultShellTimeout
	}
	return min(time.Duration(in.TimeoutS)*time.Second, maxShellTimeout)
}

func (in shellInput) run(ctx context.Context, a *Agent) (string, error) {
	if strings.TrimSpace(in.Command) == "" {
		return "", errors.New(`"command" is empty; give a script to run`)
	}
	if err := a.Deny.Check(in.Command); err != nil {
		return "", err
	}
	result, err := a.Shell.Run(ctx, proc.Command{Script: in.Command, Dir: a.Dir, Timeout: in.timeout(), MaxOutput: shellOutputBytes})
	switch {
	case err != nil:
		return "", err
	case result.TimedOut:
		return withNote(result.Output, "timed out after %.0f s and was stopped; raise timeout_s (at most %.0f), or start a server with &",
			in.timeout().Seconds(), maxShellTimeout.Seconds()), nil
	case result.Signal != "":
		return withNote(result.Output, "killed by %s", result.Signal), nil
	}
	return withNote(result.Output, "exit code %d", result.ExitCode), nil
}

// withNote ends a tool's output with a line in brackets.
func withNote(output, format string, args ...any) string {
	if output != "" && !strings.HasSuffix(output, "\n") {
		output += "\n"
	}
	return output + "[" + fmt.Sprintf(format, args...) + "]"
}
