package driver

import "golang.org/x/sys/unix"

func inspectProcess(pid int) (p process, parent int, ok bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return process{}, 0, false
	}
	return process{pid, info.Proc.P_starttime.Nano()}, int(info.Eproc.Ppid), true
}

func environmentOf(pid int) []byte {
	argsAndEnv, _ := unix.SysctlRaw("kern.procargs2", pid)
	return argsAndEnv
}
