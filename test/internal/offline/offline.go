// Package offline installs other people's programs from npm and conda-forge, and runs tests
// where those can reach nothing but loopback. It needs Linux.
package offline

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
)

// Packages is a pinned set of npm packages.
type Packages struct {
	Name     string
	Manifest []byte
	// Files are those under node_modules without which an install is not whole.
	Files []string
}

// Install returns the folder that holds the pinned versions, and fills it the first time.
func (p Packages) Install() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "ralphflow-ci", fmt.Sprintf("%s-%.6x", p.Name, sha256.Sum256(p.Manifest)))
	if p.complete(dir) == nil {
		return dir, nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return "", err
	}
	// Renamed when whole, so that an interrupted install is never used.
	staging, err := os.MkdirTemp(filepath.Dir(dir), "installing-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	if err := os.WriteFile(filepath.Join(staging, "package.json"), p.Manifest, 0o666); err != nil {
		return "", err
	}
	npm := exec.Command("npm", "install", "--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund")
	npm.Dir = staging
	out, err := npm.CombinedOutput()
	if err == nil {
		err = p.complete(staging) // npm lets an optional package fail.
	}
	if err != nil {
		return "", fmt.Errorf("npm install: %w\n%s", err, out)
	}
	if err := os.Rename(staging, dir); err != nil && p.complete(dir) != nil {
		return "", err
	}
	return dir, nil
}

func (p Packages) complete(dir string) error {
	for _, file := range p.Files {
		if _, err := os.Stat(filepath.Join(dir, "node_modules", file)); err != nil {
			return err
		}
	}
	return nil
}

// variable tells the isolated process where the packages are.
func (p Packages) variable() string { return "RALPHFLOW_TEST_PACKAGES_" + p.Name }

// Dir is where the packages are, in a process that Rerun started, and otherwise empty.
func (p Packages) Dir() string { return os.Getenv(p.variable()) }

// Rerun installs the packages, and runs this test binary again with only loopback.
func (p Packages) Rerun(args ...string) error {
	installed, err := p.Install()
	if err != nil {
		return err
	}
	return Rerun(p.variable()+"="+installed, args...)
}

// Rerun runs this test binary again with one more variable, in a network
// namespace that has only loopback. No process that it starts outlives it.
func Rerun(variable string, args ...string) error {
	if _, err := exec.LookPath("bwrap"); err != nil {
		return fmt.Errorf("these tests run only under bubblewrap, which needs Linux: %w", err)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command("bwrap", append([]string{
		"--unshare-net", "--unshare-pid", "--die-with-parent", "--dev-bind", "/", "/", "--proc", "/proc", self,
	}, args...)...)
	cmd.Env = append(os.Environ(), variable)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}

// CheckIsolation looks for itself, since anyone can set a variable.
func (p Packages) CheckIsolation() error {
	if p.Dir() == "" {
		return errors.New("other people's programs run only in a process that Rerun started")
	}
	return CheckNetwork()
}

// CheckNetwork returns an error if this process has more than loopback.
func CheckNetwork() error {
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("other people's programs must have only loopback, and %s is up", i.Name)
		}
	}
	return err
}
