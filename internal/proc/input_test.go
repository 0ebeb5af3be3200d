//go:build unix

package proc

import (
	"os"
	"strings"
	"testing"
)

func TestACommandReadsItsInputAndKeepsItsErrorsApart(t *testing.T) {
	watchdog, err := StartWatchdog()
	if err != nil {
		t.Fatal(err)
	}
	defer watchdog.Close()
	env := []string{"PATH=" + os.Getenv("PATH")}
	moreThanAPipeHolds := strings.Repeat("line\n", 50_000)
	for _, s := range []*Scope{NewScope(env), watchdog.NewScope(env)} {
		for script, want := range map[string]string{"cat; echo oops >&2": moreThanAPipeHolds, "echo oops >&2": ""} {
			got, err := s.Run(t.Context(), Command{Script: script, Input: moreThanAPipeHolds, SplitErrors: true, MaxOutput: 1 << 20})
			if err != nil || got.Output != want || got.Errors != "oops\n" {
				t.Errorf("%s: %d bytes of output, errors %q, %v", script, len(got.Output), got.Errors, err)
			}
		}
		s.Close()
	}
}
