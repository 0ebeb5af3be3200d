//go:build unix

package branch

import (
	"os/exec"
	"syscall"
)

// leaveTerminal keeps Ctrl-C from reaching the program, and ssh from prompting.
// A cancelled one is asked to stop, because a git that is killed leaves its locks.
func leaveTerminal(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
}
