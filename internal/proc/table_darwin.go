package proc

import (
	"bytes"
	"iter"
	"os"

	"golang.org/x/sys/unix"
)

// zombie is SZOMB in sys/proc.h.
const zombie = 5

// processes lists the user's live processes in the wanted sessions, from where ps gets them.
func processes(wanted func(session int) bool) iter.Seq[process] {
	return func(yield func(process) bool) {
		table, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Geteuid())
		for i := range table {
			if p, ok := describe(&table[i]); ok && wanted(p.session) && !yield(p) {
				return
			}
		}
	}
}

func inspect(pid int) (process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, false
	}
	return describe(info)
}

func describe(info *unix.KinfoProc) (process, bool) {
	pid := int(info.Proc.P_pid)
	session, err := unix.Getsid(pid)
	return process{
		identity: identity{pid: pid, started: info.Proc.P_starttime.Nano()},
		parent:   int(info.Eproc.Ppid),
		group:    int(info.Eproc.Pgid),
		session:  session,
	}, err == nil && info.Proc.P_stat != zombie
}

// hasEnv reports whether the process was started with the given entry.
func hasEnv(pid int, entry string) bool {
	argsAndEnv, err := unix.SysctlRaw("kern.procargs2", pid)
	return err == nil && bytes.Contains(argsAndEnv, []byte("\x00"+entry+"\x00"))
}
