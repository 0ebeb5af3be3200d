//go:build unix

package proc

import (
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// killWait bounds the wait for a process that SIGKILL does not end, such as
// one stuck on a dead disk or one that belongs to root.
const killWait = 3 * time.Second

// identity tells a process from a later one with the same pid.
type identity struct {
	pid int
	// started is in a unit of the system's choosing.
	started int64
}

// process is a live process; zombies are left out everywhere.
type process struct {
	identity
	parent, group, session int
}

// ownStart is when this program started. Nothing older can be ours.
var ownStart = sync.OnceValue(func() int64 {
	self, _ := inspect(os.Getpid())
	return self.started
})

// sweep is the search for the processes of some groups.
type sweep struct {
	// marker, unless empty, is an environment entry that makes a process ours.
	marker string
	known  map[identity]bool
	// sessions has the groups' ids, with true for those shown to be still ours.
	sessions map[int]bool
	// skipped are sessions that are not worth a look.
	skipped []int
}

func newSweep(groups []*group, marker string) *sweep {
	s := &sweep{marker: marker, known: map[identity]bool{}, sessions: map[int]bool{}}
	for _, g := range groups {
		running, witnesses := g.state()
		s.sessions[g.id] = s.sessions[g.id] || running
		for _, id := range witnesses {
			s.known[id] = true
		}
	}
	return s
}

// endAll asks the groups' processes and all that carry marker to stop, kills
// those that do not, and returns when they are gone.
func endAll(groups []*group, marker string) {
	s := newSweep(groups, marker)
	// Kernel threads have no session, and commands leave ours.
	own, _ := unix.Getsid(0)
	s.skipped = []int{0, own}
	s.end(syscall.SIGTERM, grace)
}

// end sends first, then SIGKILL once patience has run out, and returns when all are gone.
func (s *sweep) end(first syscall.Signal, patience time.Duration) {
	found := s.find()
	s.signal(found, first)
	asked := time.Now()
	for pause := time.Millisecond; len(found) > 0 && time.Since(asked) < patience+killWait; pause = min(2*pause, 25*time.Millisecond) {
		time.Sleep(pause)
		found = s.find()
		if time.Since(asked) >= patience {
			s.signal(found, syscall.SIGKILL)
		}
	}
}

// find returns our processes: the known and the marked, their children, and
// whatever shares one of our sessions with them.
func (s *sweep) find() []process {
	var found, others []process
	pids, occupied := map[int]bool{}, map[int]bool{}
	claim := func(p process) {
		found = append(found, p)
		s.known[p.identity], pids[p.pid], occupied[p.session] = true, true, true
		if _, ours := s.sessions[p.session]; ours {
			s.sessions[p.session] = true
		}
	}
	for p := range processes(func(session int) bool { return !slices.Contains(s.skipped, session) }) {
		switch {
		case p.started < ownStart() || p.pid == os.Getpid():
		case s.known[p.identity] || s.sessions[p.session] || s.marker != "" && hasEnv(p.pid, s.marker):
			claim(p)
		default:
			others = append(others, p)
		}
	}
	for {
		i := slices.IndexFunc(others, func(p process) bool { return pids[p.parent] || s.sessions[p.session] })
		if i < 0 {
			break
		}
		claim(others[i])
		others = slices.Delete(others, i, i+1)
	}
	for id := range s.sessions {
		if !occupied[id] {
			delete(s.sessions, id)
		}
	}
	return found
}

func (s *sweep) signal(found []process, sig syscall.Signal) {
	// A whole group at once, or a shell could see its child die and start the next.
	for id := range s.sessions {
		_ = syscall.Kill(-id, sig)
	}
	for _, p := range found {
		if !s.sessions[p.group] {
			p.signal(sig)
		}
	}
}

// signal checks the identity after taking a handle, which on Linux is tied to
// the process and not to its pid.
func (id identity) signal(sig syscall.Signal) {
	handle, err := os.FindProcess(id.pid)
	if err != nil {
		return
	}
	if now, ok := inspect(id.pid); ok && now.identity == id {
		_ = handle.Signal(sig)
	}
	_ = handle.Release()
}
