package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/proc"
)

// settings keep a user's git configuration from hiding a change, running a
// hook or prompting.
var settings = []string{
	"-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "core.splitIndex=false",
	"-c", "core.untrackedCache=false", "-c", "core.ignoreStat=false", "-c", "core.trustctime=true",
	"-c", "core.checkStat=default", "-c", "core.safecrlf=false", "-c", "core.quotePath=false",
	"-c", "core.sparseCheckout=false", "-c", "index.sparse=false", "-c", "submodule.recurse=false",
}

// command prepares git in the project's root, to find the repository by itself.
func (r *Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	// Git's commands are short, and one that is killed leaves its locks behind.
	cmd := exec.CommandContext(context.WithoutCancel(ctx), "git", slices.Concat(settings, args)...)
	cmd.Dir = r.Root
	cmd.Env = append(proc.GitEnv(r.env), "LC_ALL=C", "GIT_NO_REPLACE_OBJECTS=1")
	ignoreTerminalSignals(cmd)
	return cmd
}

func (r *Repo) ask(ctx context.Context, args ...string) (string, error) {
	return output(r.command(ctx, args...))
}

// command prepares git on the private index.
func (s *Store) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := s.repo.command(ctx, args...)
	cmd.Env = append(slices.Concat(cmd.Env, s.env),
		"GIT_DIR="+s.repo.gitDir, "GIT_WORK_TREE="+s.repo.workTree, "GIT_INDEX_FILE="+s.index,
		"GIT_AUTHOR_NAME=ralphflow", "GIT_AUTHOR_EMAIL=ralphflow@localhost",
		"GIT_COMMITTER_NAME=ralphflow", "GIT_COMMITTER_EMAIL=ralphflow@localhost")
	return cmd
}

// git returns a command's one line of output.
func (s *Store) git(ctx context.Context, args ...string) (string, error) {
	out, err := output(s.command(ctx, args...))
	return strings.TrimSpace(out), err
}

// feed is git with an input.
func (s *Store) feed(ctx context.Context, input string, args ...string) (string, error) {
	cmd := s.command(ctx, args...)
	cmd.Stdin = strings.NewReader(input)
	out, err := output(cmd)
	return strings.TrimSpace(out), err
}

// list returns the records of a command that was given -z.
func (s *Store) list(ctx context.Context, args ...string) ([]string, error) {
	out, err := output(s.command(ctx, args...))
	return records(out), err
}

// stream gives read a command's output, and ends the command if read leaves some.
func (s *Store) stream(ctx context.Context, read func(io.Reader) error, args ...string) error {
	cmd := s.command(ctx, args...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	readErr := read(stdout)
	if _, err := stdout.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		_ = cmd.Process.Kill() // It holds no lock.
		_ = cmd.Wait()
		return readErr
	}
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return readErr
}

// updateIndex applies update-index's options to paths.
func (s *Store) updateIndex(ctx context.Context, paths []string, options ...string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := s.feed(ctx, strings.Join(paths, "\x00")+"\x00", slices.Concat([]string{"update-index"}, options, []string{"-z", "--stdin"})...)
	return err
}

func records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", cmd.Args[1+len(settings)], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), nil
}
