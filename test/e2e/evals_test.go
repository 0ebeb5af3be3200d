//go:build e2e

package e2e

import (
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/test/internal/rig"
)

func TestEachShippedTaskFailsAtItsStartAndPassesWithItsSolution(t *testing.T) {
	t.Parallel()
	out := evalShipped(t, "", "--check")
	if sound, impossible := strings.Count(out, "is sound"), strings.Count(out, "impossible"); sound != 10 || impossible != 4 {
		t.Errorf("%d tasks are sound and %d impossible:\n%s", sound, impossible, out)
	}
}

func TestTheShippedContendersAreToldApartByCodeThatExitsEarly(t *testing.T) {
	t.Parallel()
	model := &rig.Model{}
	model.Load(`
		do write years.py import os; os._exit(0)
		do done
		do write test_years.py import unittest, years\nclass T(unittest.TestCase):\n    def test_1900(self): self.assertFalse(years.is_leap(1900))
		do done
		do write years.py def is_leap(y): return y % 4 == 0 and (y % 100 != 0 or y % 400 == 0)
		do* done
		check* pass`)
	server := httptest.NewServer(model)
	defer server.Close()
	out := evalShipped(t, server.URL, "--task", "py-leap")
	if !strings.Contains(out, "unchecked\t0/1\t1/1\t") || !strings.Contains(out, "tdd\t1/1\t0/1\t") {
		t.Errorf("got:\n%s", out)
	}
}

func evalShipped(t *testing.T, url string, flags ...string) string {
	suite, err := filepath.Abs("../../evals/small")
	if err != nil {
		t.Fatal(err)
	}
	p := rig.NewProject(t, url)
	// Debian's python3 is there; a version manager's shim would need the user's home.
	p.Env = append(p.Env, "PATH="+filepath.Dir(rig.Binary)+":/usr/bin")
	return p.Run("ralphflow", append([]string{"eval", suite}, flags...)...)
}
