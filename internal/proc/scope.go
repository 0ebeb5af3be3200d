// Package proc runs shell commands and owns every process that they start.
package proc

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	defaultMaxOutput = 64 << 10
	// grace is how long a process has between being asked to stop and being killed.
	grace = time.Second
	// markerPrefix starts the name of the variable that marks a scope's
	// processes. Each scope has a name of its own, so that scopes can nest.
	markerPrefix = "RALPHFLOW_SCOPE_"
)

// unattended keeps commands from waiting for a person.
var unattended = []string{
	"EDITOR=true", "VISUAL=true", "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true",
	"PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat",
	"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never",
}

// Command is a script for `sh -c`.
type Command struct {
	Script string
	Dir    string
	// Timeout of 0 means none.
	Timeout time.Duration
	// MaxOutput is how many bytes of output to keep; 0 means 64 KB.
	MaxOutput int
	// Input is the standard input.
	Input string
	// SplitErrors sends stderr to Result.Errors, with a MaxOutput of its own.
	SplitErrors bool
	// Env changes the scope's environment: NAME=value sets a variable, and NAME alone removes it.
	Env []string
	// Stream, if set, gets the output as it comes, and none once Run has returned.
	Stream io.Writer
}

// Result is how a command ended.
type Result struct {
	// Output is stdout and stderr as they were written, in valid UTF-8. Beyond
	// MaxOutput it holds the two ends and says how much was cut.
	Output string
	// Errors is stderr under SplitErrors, which leaves only stdout in Output.
	Errors string
	// ExitCode is -1 when the shell was signalled or timed out.
	ExitCode int
	// Signal names what killed the shell, such as "SIGSEGV". A timeout leaves it empty.
	Signal   string
	TimedOut bool
	Duration time.Duration
}

// Scope is the lifetime of some commands and of whatever they leave running.
// It is safe for concurrent use.
type Scope struct {
	env    []string
	marker string
	// Either may be nil.
	watchdog *Watchdog
	sandbox  *Sandbox

	mu   sync.Mutex
	used bool
	// jobs are the commands that are running or have left something behind.
	jobs []*job
}

// NewScope returns a scope whose commands get env as their whole environment.
func NewScope(env []string) *Scope {
	marker := newMarker()
	return &Scope{env: slices.Concat(env, unattended, outerMarkers(), []string{marker}), marker: marker}
}

// environment applies changes in order.
func (s *Scope) environment(changes []string) []string {
	env := slices.Clone(s.env)
	for _, change := range changes {
		name, _, sets := strings.Cut(change, "=")
		env = slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
		if sets {
			env = append(env, change)
		}
	}
	return env
}

func newMarker() string { return markerPrefix + rand.Text() + "=1" }

// outerMarkers go to every child, so that a scope around us finds it.
func outerMarkers() []string {
	return slices.DeleteFunc(os.Environ(), func(v string) bool { return !strings.HasPrefix(v, markerPrefix) })
}

// Run returns when the command's shell exits; what it put in the background
// lives until Close. A timeout or a cancelled ctx ends this command's processes
// and no others. The error is ctx's, or says why the shell or its sandbox could not start.
func (s *Scope) Run(ctx context.Context, c Command) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{ExitCode: -1}, err
	}
	began := time.Now()
	j, err := s.start(c)
	if err != nil {
		return Result{ExitCode: -1}, err
	}
	var timeout <-chan time.Time
	if c.Timeout > 0 {
		timeout = time.After(c.Timeout)
	}

	result := Result{ExitCode: -1}
	select {
	case <-j.exited:
		result.ExitCode, result.Signal = j.shell.ProcessState.ExitCode(), signalName(j.shell.ProcessState)
	case <-timeout:
		result.TimedOut = true
		j.group.end()
	case <-ctx.Done():
		err = ctx.Err()
		j.group.end()
	}
	output, stillOpen := j.output.finish()
	if j.errors != nil {
		var errorsOpen bool
		result.Errors, errorsOpen = j.errors.finish()
		stillOpen = stillOpen || errorsOpen
	}
	if !j.group.lingers() && !stillOpen {
		s.forget(j)
	}
	result.Output, result.Duration = output, time.Since(began)
	if j.status != nil {
		defer j.status.Close()
		if failure := setupFailure(j.status, result); failure != nil {
			return Result{ExitCode: -1}, failure
		}
	}
	return result, err
}

func (s *Scope) start(c Command) (*job, error) {
	// exec would blame a missing folder on sh.
	if c.Dir != "" {
		if info, err := os.Stat(c.Dir); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("cannot run a command in %s: no such folder", c.Dir)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	j, err := s.startJob(c)
	if err != nil {
		return nil, fmt.Errorf("start sh: %w", err)
	}
	s.used, s.jobs = true, append(s.jobs, j)
	return j, nil
}

func (s *Scope) forget(j *job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.Index(s.jobs, j); i >= 0 {
		s.jobs = slices.Delete(s.jobs, i, i+1)
		j.release()
	}
}

// Close ends everything that the scope's commands started and returns once it
// is gone. A command run afterwards needs another Close.
func (s *Scope) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.used {
		return
	}
	groups := make([]*group, len(s.jobs))
	for i, j := range s.jobs {
		groups[i] = j.group
	}
	endAll(groups, s.marker)
	for _, j := range s.jobs {
		j.release()
	}
	s.used, s.jobs = false, nil
}
