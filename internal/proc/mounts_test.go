//go:build unix

package proc

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// tree makes empty files in a new folder, whose path has no links.
func tree(t testing.TB, names ...string) string {
	top := resolved(t.TempDir())
	for _, name := range names {
		check(os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o755))
		check(os.WriteFile(filepath.Join(top, name), nil, 0o755))
	}
	return top
}

// manyTests makes n files, ten to a folder.
func manyTests(t testing.TB, n int) (top string, paths []string) {
	var names []string
	for i := range n {
		names = append(names, fmt.Sprintf("pkg%d/%d_test.go", i/10, i))
	}
	top = tree(t, names...)
	return top, eachUnder(top, strings.Join(names, " "))
}

func same(t *testing.T, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWritableLinksAreFollowedUnlessACommandCouldHaveMadeThem(t *testing.T) {
	top := tree(t, "project/a", "cache/a", "home/a")
	check(os.Symlink("cache", top+"/link"))
	check(os.Symlink(top+"/home", top+"/project/build"))
	check(os.Symlink("project/build", top+"/chain"))
	check(os.Symlink("loop", top+"/loop"))
	got := writableRoots(append(eachUnder(top, "project link project/build chain loop missing project/a"), "", "."))
	same(t, got, eachUnder(top, "cache project"))
}

func TestOnlyReadOnlyPathsThatNeedAMountGetOne(t *testing.T) {
	top := tree(t, "project/a/b/test", "project/runs/log", "outside/a", "locked/build/a")
	check(os.Symlink("project/runs", top+"/link"))
	readOnly, pins := guards(eachUnder(top, "missing outside link project/runs/log project/a/b/test locked"), eachUnder(top, "project locked/build"))
	same(t, readOnly, eachUnder(top, "project/runs project/a/b/test locked"))
	same(t, pins, eachUnder(top, "project/a/b project/a"))
}

func TestReadOnlyPathsAreTakenInOrderUpToTheCap(t *testing.T) {
	top, files := manyTests(t, 200)
	readOnly, pins := guards(files, []string{top})
	same(t, readOnly, files[:maxGuardMounts-len(pins)])
	same(t, pins, eachUnder(top, "pkg0 pkg1 pkg2 pkg3 pkg4 pkg5"))
}

func TestBrokenSandboxIsAnErrorAndRunsNothing(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux looks for bwrap")
	}
	for bwrap, want := range map[string]string{
		"": "install the bubblewrap package",
		"#!/bin/sh\necho 'bwrap: no permissions'; echo more; exit 1": "bwrap: no permissions",
	} {
		bin := t.TempDir()
		check(os.Symlink("/bin/sh", bin+"/sh"))
		if bwrap != "" {
			check(os.WriteFile(bin+"/bwrap", []byte(bwrap), 0o755))
		}
		t.Setenv("PATH", bin)
		s := newScope(t)
		s.Confine(&Sandbox{Writable: []string{bin}})
		_, failure := s.Run(t.Context(), Command{Script: ": >ran", Dir: bin})
		for _, err := range []error{failure, ProbeSandbox(t.Context())} {
			if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") || exists(bin+"/ran") {
				t.Errorf("got %v, want %q; ran: %t", err, want, exists(bin+"/ran"))
			}
		}
	}
}
