//go:build unix

package proc

import (
	"os"
	"os/exec"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// group is the session that a command's shell leads. It also holds children
// that made process groups of their own, as `timeout` and `set -m` do.
type group struct {
	// id is the shell's pid, and so the id of its session and process group.
	id int
	// watchdog, unless nil, is told all that is known here.
	watchdog *Watchdog

	mu     sync.Mutex
	exited bool
	// witnesses were in the session when the command ended. Once a session is
	// empty its id can be given out again, so only they show that it is still ours.
	witnesses []identity
}

func startGroup(shell *exec.Cmd, watchdog *Watchdog) (*group, error) {
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := shell.Start(); err != nil {
		return nil, err
	}
	g := &group{id: shell.Process.Pid, watchdog: watchdog}
	if leader, ok := inspect(g.id); ok {
		watchdog.tell(g.id, true, leader.identity)
	}
	return g, nil
}

// shellExited notes who is left.
func (g *group) shellExited() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.exited = true
	for p := range processes(func(session int) bool { return session == g.id }) {
		g.witnesses = append(g.witnesses, p.identity)
	}
	g.watchdog.tell(g.id, false, g.witnesses...)
}

func (g *group) state() (running bool, witnesses []identity) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return !g.exited, g.witnesses
}

func (g *group) lingers() bool {
	running, witnesses := g.state()
	return running || len(witnesses) > 0
}

func (g *group) end() { endAll([]*group{g}, "") }

func (g *group) release() {}

func signalName(state *os.ProcessState) string {
	if state == nil {
		return ""
	}
	status, ok := state.Sys().(syscall.WaitStatus)
	if !ok || !status.Signaled() {
		return ""
	}
	if name := unix.SignalName(status.Signal()); name != "" {
		return name
	}
	return status.Signal().String()
}
