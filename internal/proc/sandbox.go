package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/internal/clip"
)

const probeTimeout = 10 * time.Second

// Sandbox says where commands may write; everywhere else is read-only. Paths
// are absolute, and are looked up at each command: a missing one is skipped,
// and symlinks are resolved.
type Sandbox struct {
	// Writable paths are not followed through a symlink that lies in one of
	// them, since a command could have put it there.
	Writable []string
	// ReadOnly wins over Writable. It is taken in order for as long as its paths
	// and the writable folders above them number at most 64.
	ReadOnly []string
}

// Confine runs the scope's commands in a sandbox, or in none if that is nil.
// Call it before the first Run. A shell that a signal kills in a sandbox has
// exit code 128 plus the signal's number, which is all that bubblewrap tells.
func (s *Scope) Confine(sandbox *Sandbox) { s.sandbox = sandbox }

// ProbeSandbox returns nil if a sandbox works here, and otherwise says in one
// line why not and how to get one.
func ProbeSandbox(ctx context.Context) error {
	if _, err := findBubblewrap(); err != nil {
		return err
	}
	s := NewScope(nil)
	defer s.Close()
	s.Confine(&Sandbox{Writable: []string{os.TempDir()}})
	result, err := s.Run(ctx, Command{Script: "exit 0", Dir: "/", Timeout: probeTimeout})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil && result.ExitCode == 0:
		return nil
	case err == nil:
		err = errors.New("bwrap did not run a trial command to its end")
	}
	return fmt.Errorf("%w; allow unprivileged user namespaces (by sysctl, AppArmor or the container's options)", err)
}

func findBubblewrap() (string, error) {
	if runtime.GOOS != "linux" {
		return "", errors.New("the sandbox needs Linux; run ralphflow in a Linux virtual machine to get one")
	}
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return "", errors.New("bwrap is not on PATH; install the bubblewrap package, as with `apt install bubblewrap`")
	}
	return path, nil
}

// wrap makes shell start inside the sandbox. bubblewrap writes to status, and
// the caller closes both that and shell's ExtraFiles.
func (b *Sandbox) wrap(shell *exec.Cmd) (status *os.File, err error) {
	bwrap, err := findBubblewrap()
	if err != nil {
		return nil, err
	}
	status, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	// Pids stay shared, so that a later command can kill a server. It is the
	// user namespace that closes /proc/PID/root and environ of those outside.
	options := []string{"bwrap", "--json-status-fd", "3", "--unshare-user", "--cap-drop", "ALL", "--ro-bind", "/", "/", "--dev", "/dev"}
	// A browser's own sandbox writes in /proc, but root could set sysctls there.
	if os.Geteuid() != 0 {
		options = append(options, "--proc", "/proc")
	}
	shell.Args = slices.Concat(options, b.mounts(), []string{"--", shell.Path}, shell.Args[1:])
	shell.Path, shell.ExtraFiles = bwrap, []*os.File{w}
	return status, nil
}

// setupFailure tells a sandbox that never started from a command that failed:
// both exit with 1, but only a command's exit code is written to status.
func setupFailure(status io.Reader, result Result) error {
	if result.ExitCode != 1 {
		return nil
	}
	if written, _ := io.ReadAll(status); strings.Contains(string(written), `"exit-code"`) {
		return nil
	}
	return fmt.Errorf("the sandbox did not start: %s", clip.Line(result.Output+result.Errors, 200))
}
