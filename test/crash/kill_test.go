//go:build unix

package crash

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// killAtRandom runs try until it has killed n runs of about the given length.
// try calls kill with its run, which has not been started.
func killAtRandom(t *testing.T, seed uint64, n int, length time.Duration, try func(t *testing.T, kill func(*exec.Cmd))) {
	r := rand.New(rand.NewPCG(seed, seed))
	for killed := 0; killed < n && !t.Failed(); {
		moment := r.Float64()
		killed++ // Also if -run skips this moment.
		t.Run(fmt.Sprintf("at %.3f of the run", moment), func(t *testing.T) {
			try(t, func(cmd *exec.Cmd) {
				began := time.Now()
				if err := cmd.Start(); err != nil {
					t.Fatal(err)
				}
				defer time.AfterFunc(time.Duration(moment*float64(length)), func() { _ = cmd.Process.Kill() }).Stop()
				if cmd.Wait() == nil {
					// Too late: the machine was busier when the length was measured.
					killed, length = killed-1, time.Since(began)
				}
				awaitNoProcessIn(t, cmd.Dir)
			})
		})
	}
}

// awaitNoProcessIn can look only where there is a /proc.
func awaitNoProcessIn(t *testing.T, dir string) {
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		links, _ := filepath.Glob("/proc/[0-9]*/cwd")
		survivor := ""
		for _, link := range links {
			if cwd, _ := os.Readlink(link); cwd == dir {
				survivor = link
			}
		}
		if survivor == "" {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s survived", survivor)
		}
	}
}
