package agentcli

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
)

// installedVariable tells the isolated process where the clients are.
const installedVariable = "RALPHFLOW_TEST_AGENTS"

// Isolated reports whether Rerun started this process.
func Isolated() bool { return os.Getenv(installedVariable) != "" }

// Rerun installs the clients, and runs this test binary again in a network
// namespace that has only loopback. No process that it starts outlives it.
func Rerun(args ...string) error {
	if _, err := exec.LookPath("bwrap"); err != nil {
		return fmt.Errorf("the clients run only under bubblewrap, which needs Linux: %w", err)
	}
	installed, err := install()
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command("bwrap", append([]string{
		"--unshare-net", "--unshare-pid", "--die-with-parent", "--dev-bind", "/", "/", "--proc", "/proc", self,
	}, args...)...)
	cmd.Env = append(os.Environ(), installedVariable+"="+installed)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd.Run()
}

// checkIsolation looks for itself, since anyone can set a variable.
func checkIsolation() error {
	if !Isolated() {
		return errors.New("a client runs only in a process that Rerun started")
	}
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("a client must have only loopback, and %s is up", i.Name)
		}
	}
	return err
}
