package proc

import (
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

// group is a job object that holds a command's shell and its descendants.
// Windows has no way to ask them to stop, so they are killed outright.
type group struct {
	shell *os.Process

	mu  sync.Mutex
	job windows.Handle
}

func startGroup(shell *exec.Cmd, _ *Watchdog) (*group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	shell.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
	if err := shell.Start(); err != nil {
		_ = windows.CloseHandle(job)
		return nil, err
	}
	_ = shell.Process.WithHandle(func(handle uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(handle))
	})
	return &group{shell: shell.Process, job: job}, nil
}

func (g *group) shellExited() {}

// lingers keeps every job until Close, since that costs only a handle.
func (g *group) lingers() bool { return true }

func (g *group) end() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.job != 0 {
		_ = windows.TerminateJobObject(g.job, 1)
	}
	_ = g.shell.Kill()
}

func (g *group) release() {
	g.mu.Lock()
	defer g.mu.Unlock()
	_ = windows.CloseHandle(g.job)
	g.job = 0
}

func endAll(groups []*group, _ string) {
	for _, g := range groups {
		g.end()
	}
}

func signalName(*os.ProcessState) string { return "" }

// catchUp gives the pipe a moment to end, because reading it cannot be interrupted.
func (c *capture) catchUp() (stillOpen bool) {
	select {
	case <-c.paused:
		return false
	case <-time.After(grace / 5):
		return true
	}
}
