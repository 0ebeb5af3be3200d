//go:build unix

package driver

import (
	"errors"
	"os"
	"syscall"

	"github.com/ralphflow/ralphflow/internal/proc"
)

// startWatchdog first waits for the watchdog of a run that crashed here to finish
// its killing. Each holds a lock on path, through a file that it inherits.
func startWatchdog(path string) (*proc.Watchdog, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for err = syscall.EINTR; errors.Is(err, syscall.EINTR); {
		err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX)
	}
	if err != nil {
		return nil, err
	}
	return proc.StartWatchdog(file)
}
