package branch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/proc"
)

const (
	// grace is how long a program has to remove its locks once asked to stop.
	grace        = 2 * time.Second
	maxComplaint = 4 << 10
)

var noHooks = []string{"-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"}

// unattended keeps git and gh from asking questions, and their messages in the
// language that we recognise.
var unattended = []string{
	"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never",
	"GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "LANGUAGE=en",
}

// git is a way to run git.
type git struct {
	dir      string
	env      []string
	settings []string
	// index, if set, is used in place of the user's.
	index string
}

func (g git) run(ctx context.Context, args ...string) (string, error) {
	return g.feed(ctx, nil, args...)
}

// line returns a command's one line of output.
func (g git) line(ctx context.Context, args ...string) (string, error) {
	out, err := g.run(ctx, args...)
	return strings.TrimSpace(out), err
}

// lookUp is line for the commands that exit 1 to say that there is no such thing.
func (g git) lookUp(ctx context.Context, args ...string) (string, error) {
	out, err := g.line(ctx, args...)
	if exitCode(err) == 1 {
		return "", nil
	}
	return out, err
}

// list returns the records of a command that was given -z.
func (g git) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.run(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

func (g git) feed(ctx context.Context, stdin io.Reader, args ...string) (string, error) {
	cmd := command(ctx, g.dir, g.env, "git", slices.Concat(g.settings, args)...)
	cmd.Stdin = stdin
	if g.index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+g.index)
	}
	return output(ctx, "git "+args[0], cmd)
}

// command prepares a program from the PATH of env, which need not be our own.
func command(ctx context.Context, dir string, env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Path, cmd.Err = lookPath(program, env)
	cmd.Dir, cmd.WaitDelay = dir, grace
	cmd.Env = append(proc.GitEnv(env), unattended...)
	leaveTerminal(cmd)
	return cmd
}

func lookPath(program string, env []string) (string, error) {
	var folders string
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); strings.EqualFold(name, "PATH") {
			folders = value
		}
	}
	for _, folder := range filepath.SplitList(folders) {
		if path, err := exec.LookPath(filepath.Join(folder, program)); err == nil && filepath.IsAbs(folder) {
			return path, nil
		}
	}
	return program, fmt.Errorf("%s is not on PATH, so install it first", program)
}

// output runs cmd. Its error starts with label and ends with the program's own words.
func output(ctx context.Context, label string, cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	// A shared ssh connection or a signing agent can keep the pipes open after a success.
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return string(out), nil
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if complaint := strings.TrimSpace(stderr.String()); complaint != "" {
		err = fmt.Errorf("%w: %s", err, clip.Middle(complaint, maxComplaint))
	}
	return "", fmt.Errorf("%s failed: %w", label, err)
}

// exitCode is -1 unless err comes from a program that exited by itself.
func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return -1
}
