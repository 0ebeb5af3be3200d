//go:build unix

package checkpoint

import (
	"os/exec"
	"syscall"
)

// ignoreTerminalSignals keeps Ctrl-C from reaching git, so that the checkpoint
// of a run that is stopping gets finished.
func ignoreTerminalSignals(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
}

// terminate ends git and its helpers, such as ssh, and lets it remove its locks.
func terminate(cmd *exec.Cmd) { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
