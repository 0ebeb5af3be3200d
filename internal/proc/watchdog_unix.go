//go:build unix

package proc

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"time"
)

const (
	// watchdogName is a watchdog's argv[0], which `pkill -f ralphflow` does not match.
	watchdogName = "watchdog"
	// reportWait is how long a watchdog that has stopped reading may hold up a command.
	reportWait = 5 * time.Second
)

// servable is whether this binary, started as a watchdog, would act as one.
var servable bool

// report is the latest that is known of a command's session.
type report struct {
	Session int
	// Running is whether the shell is, which is then the only member named.
	Running bool
	// Members maps pids to start times. Without any, the session is over.
	Members map[int]int64
}

// ServeWatchdog must be the first call in main and in TestMain. It returns at
// once, unless this process is a watchdog, and then never.
func ServeWatchdog() {
	servable = true
	if len(os.Args) != 2 || os.Args[0] != watchdogName || !strings.HasPrefix(os.Args[1], markerPrefix) {
		return
	}
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	newSweep(readReports(os.Stdin), os.Args[1]).end(syscall.SIGKILL, 0)
	syscall.Exit(0) // os.Exit would hold the lock for another second under -race.
}

func (w *Watchdog) start(hold []*os.File) error {
	if !servable {
		return errors.New("this program has not called ServeWatchdog")
	}
	self, err := ownBinary()
	if err != nil {
		return err
	}
	reports, pipe, err := os.Pipe()
	if err != nil {
		return err
	}
	defer reports.Close()
	w.pipe, w.process = pipe, &exec.Cmd{
		Path: self, Args: []string{watchdogName, w.marker}, Dir: "/",
		// A nil Env would stand for all of ours.
		Env:   append([]string{}, outerMarkers()...),
		Stdin: reports, ExtraFiles: hold,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := w.process.Start(); err != nil {
		_ = pipe.Close()
		return err
	}
	return nil
}

func ownBinary() (string, error) {
	if runtime.GOOS == "linux" {
		// This outlasts an upgrade, and gives a name that `killall ralphflow` spares.
		return "/proc/self/exe", nil
	}
	return os.Executable()
}

// tell reports on a session, if there is a watchdog. One that has missed a
// report would act on stale ids, so it is ended.
func (w *Watchdog) tell(session int, running bool, members ...identity) {
	if w == nil {
		return
	}
	r := report{Session: session, Running: running, Members: map[int]int64{}}
	for _, id := range members {
		r.Members[id.pid] = id.started
	}
	_ = w.pipe.SetWriteDeadline(time.Now().Add(reportWait))
	if json.NewEncoder(w.pipe).Encode(r) != nil {
		w.Close()
	}
}

// readReports returns, at the end of the pipe, the groups that may have processes.
func readReports(pipe io.Reader) []*group {
	latest := map[int]report{}
	for decoder := json.NewDecoder(pipe); ; {
		var r report
		if decoder.Decode(&r) != nil {
			break
		}
		if latest[r.Session] = r; len(r.Members) == 0 {
			delete(latest, r.Session)
		}
	}
	var groups []*group
	for _, r := range latest {
		groups = append(groups, r.group())
	}
	return groups
}

func (r report) group() *group {
	g := &group{id: r.Session, exited: !r.Running}
	if leader, ok := inspect(r.Session); ok && leader.started != r.Members[r.Session] {
		g.exited = true // The id is somebody else's now.
	}
	for pid, started := range r.Members {
		g.witnesses = append(g.witnesses, identity{pid: pid, started: started})
	}
	return g
}
