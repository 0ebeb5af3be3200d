package proc

import (
	"bytes"
	"iter"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// processes lists the live processes in the wanted sessions. It looks again
// for newcomers, because a daemon forks and exits, and could slip between the
// listing and the reading.
func processes(wanted func(session int) bool) iter.Seq[process] {
	return func(yield func(process) bool) {
		seen := map[int]bool{}
		for range 4 {
			before := len(seen)
			for _, name := range procEntries() {
				pid, err := strconv.Atoi(name)
				if err != nil || seen[pid] {
					continue
				}
				seen[pid] = true
				// Far cheaper than reading /proc.
				if session, err := unix.Getsid(pid); err == nil && !wanted(session) {
					continue
				}
				if p, ok := inspect(pid); ok && !yield(p) {
					return
				}
			}
			if len(seen) == before {
				return
			}
		}
	}
}

func procEntries() []string {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	return names
}

func inspect(pid int) (process, bool) {
	s := readStat(pid)
	// A zombie with other threads still holds its files and ports.
	if len(s) == 0 || (s[0] == "Z" || s[0] == "X") && s.number(statThreads) <= 1 {
		return process{}, false
	}
	return process{
		identity: identity{pid: pid, started: s.number(statStarted)},
		parent:   int(s.number(statParent)),
		group:    int(s.number(statGroup)),
		session:  int(s.number(statSession)),
	}, true
}

// hasEnv reports whether the process was started with the given entry.
func hasEnv(pid int, entry string) bool {
	for range 100 {
		before := readStat(pid)
		if before.number(statMemory) == 0 {
			return false
		}
		env, err := os.ReadFile(procPath(pid, "environ"))
		if err != nil {
			return false
		}
		if bytes.Contains(env, []byte(entry+"\x00")) {
			return true
		}
		// During an exec the environment reads as empty or cut short.
		size := before.number(statEnvEnd) - before.number(statEnvStart)
		if before.number(statCode) != 0 && int64(len(env)) >= size {
			return false
		}
		time.Sleep(time.Millisecond)
	}
	return false
}

// stat is /proc/PID/stat from the state on; it is empty if the process is gone.
type stat []string

// Fields as proc_pid_stat(5) numbers them.
const (
	statState    = 3
	statParent   = 4
	statGroup    = 5
	statSession  = 6
	statThreads  = 20
	statStarted  = 22
	statMemory   = 23
	statCode     = 26
	statEnvStart = 50
	statEnvEnd   = 51
)

// readStat runs once per process on the machine, so it makes fewer system calls than os.ReadFile.
func readStat(pid int) stat {
	fd, err := syscall.Open(procPath(pid, "stat"), syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	var buf [2048]byte
	n, err := syscall.Read(fd, buf[:])
	_ = syscall.Close(fd)
	if err != nil {
		return nil
	}
	// The name before the state may hold spaces and parentheses.
	return strings.Fields(string(buf[bytes.LastIndexByte(buf[:n], ')')+1 : n]))
}

func (s stat) number(field int) int64 {
	if field-statState >= len(s) {
		return 0
	}
	n, _ := strconv.ParseInt(s[field-statState], 10, 64)
	return n
}

func procPath(pid int, name string) string {
	return "/proc/" + strconv.Itoa(pid) + "/" + name
}
