package checkpoint

import (
	"os/exec"
	"syscall"
)

func ignoreTerminalSignals(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func terminate(cmd *exec.Cmd) { _ = cmd.Process.Kill() }
