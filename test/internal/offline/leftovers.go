package offline

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// EndLeftovers ends, after a test, each process that has the HOME in env, which must be the test's own.
// A detached run or a killed program's child would otherwise write to the test's folders while they are removed.
// It is called after those are made, and before any process is started.
func EndLeftovers(tb testing.TB, env []string) {
	home := env[slices.IndexFunc(env, func(entry string) bool { return strings.HasPrefix(entry, "HOME=") })]
	tb.Cleanup(func() {
		for deadline := time.Now().Add(time.Minute); killAllWith(home); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				tb.Fatal("a process does not end, with ", home)
			}
		}
	})
}

// killAllWith reports whether any process had an entry in its environment.
func killAllWith(entry string) (found bool) {
	files, _ := filepath.Glob("/proc/[0-9]*/environ") // The pattern is sound.
	for _, file := range files {
		environ, _ := os.ReadFile(file) // One that has ended has none.
		if !slices.Contains(strings.Split(string(environ), "\x00"), entry) {
			continue
		}
		found = true
		pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
		if process, err := os.FindProcess(pid); err == nil {
			_, _ = process.Kill(), process.Release()
		}
	}
	return found
}
