package offline

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

const condaVariable = "RALPHFLOW_TEST_PROGRAMS"

// Program returns the path of one that WithConda has installed.
func Program(name string) string { return filepath.Join(os.Getenv(condaVariable), name) }

// WithConda is for TestMain. It installs packages from conda-forge, each written
// NAME=VERSION, and calls tests in a new process that has only loopback.
func WithConda(tests func(), packages ...string) {
	var err error
	if os.Getenv(condaVariable) == "" {
		var bin string
		if bin, err = installConda(packages); err == nil {
			err = Rerun(condaVariable+"="+bin, os.Args[1:]...)
		}
	} else if err = CheckNetwork(); err == nil {
		tests()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func installConda(packages []string) (bin string, err error) {
	cache, err := os.UserCacheDir()
	prefix := filepath.Join(cache, "ralphflow-ci", strings.ReplaceAll(strings.Join(packages, "+"), "=", "-"))
	bin, whole := filepath.Join(prefix, "bin"), filepath.Join(prefix, "installed")
	if _, missing := os.Stat(whole); err != nil || missing == nil {
		return bin, err
	}
	// Test binaries start together, and all installs share micromamba's own cache.
	lock := flock.New(filepath.Join(filepath.Dir(prefix), "conda.lock"))
	if err := errors.Join(os.MkdirAll(filepath.Dir(prefix), 0o777), lock.Lock()); err != nil {
		return "", err
	}
	defer lock.Close()
	if _, missing := os.Stat(whole); missing == nil {
		return bin, nil
	}
	// micromamba refuses the folder that an interrupted install has left.
	if err := os.RemoveAll(prefix); err != nil {
		return "", err
	}
	if out, err := exec.Command("micromamba", append([]string{"create", "-q", "-y", "-p", prefix, "-c", "conda-forge"}, packages...)...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("these tests install %s from conda-forge, with micromamba: %w\n%s", packages, err, out)
	}
	return bin, os.WriteFile(whole, nil, 0o666)
}
