package driver

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func inspectProcess(pid int) (p process, parent int, ok bool) {
	// These count from the field after the name, which may hold spaces and parentheses.
	const parentField, startedField = 1, 19
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= startedField {
		return process{}, 0, false
	}
	parent, _ = strconv.Atoi(fields[parentField])
	started, err := strconv.ParseInt(fields[startedField], 10, 64)
	return process{pid, started}, parent, err == nil
}

func environmentOf(pid int) []byte {
	env, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return env
}
