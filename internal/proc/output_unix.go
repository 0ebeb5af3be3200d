//go:build unix

package proc

import (
	"errors"
	"io"
	"syscall"
	"time"
)

// pipeCapacity is the most that a pipe can hold. Reading no more than that
// keeps a background process that never stops writing from holding up Run.
const pipeCapacity = 1 << 20

// catchUp reads what is in the pipe without waiting for more.
func (c *capture) catchUp() (stillOpen bool) {
	_ = c.pipe.SetReadDeadline(time.Now())
	<-c.paused
	_ = c.pipe.SetReadDeadline(time.Time{})

	stillOpen = true
	if raw, err := c.pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			n, err := io.Copy(&c.kept, io.LimitReader(nonblocking(fd), pipeCapacity))
			stillOpen = err != nil || n == pipeCapacity
		})
	}
	if stillOpen {
		go func() { _, _ = io.Copy(io.Discard, c.pipe) }()
	}
	return stillOpen
}

// nonblocking reads a pipe and fails where os.File would wait.
type nonblocking int

func (fd nonblocking) Read(p []byte) (int, error) {
	n, err := syscall.Read(int(fd), p)
	switch {
	case errors.Is(err, syscall.EINTR):
		return 0, nil
	case err != nil:
		return 0, err
	case n == 0:
		return 0, io.EOF
	}
	return n, nil
}
