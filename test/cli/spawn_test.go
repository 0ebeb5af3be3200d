//go:build unix

package cli_test

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/ralphflow/ralphflow/test/internal/rig"
)

// child is a ralphflow that runs while its script goes on.
type child struct {
	cmd      *exec.Cmd
	terminal *os.File
	copying  sync.WaitGroup

	mu     sync.Mutex
	output strings.Builder
	// seen is how much of the output expect has gone past.
	seen int
}

func (c *child) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.output.Write(p)
}

func (c *child) text() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.output.String()
}

// spawn is "spawn NAME [-tty] [VARIABLE=VALUE]... ARGS".
func spawn(ts *testscript.TestScript, _ bool, args []string) {
	w, c := worldOf(ts), &child{cmd: exec.Command(rig.Binary)}
	w.spawned[args[0]], args = c, args[1:]
	onTerminal := args[0] == "-tty"
	if onTerminal {
		args = args[1:]
	}
	for _, name := range w.names {
		c.cmd.Env = append(c.cmd.Env, name+"="+ts.Getenv(name))
	}
	for ; strings.Contains(args[0], "="); args = args[1:] {
		c.cmd.Env = append(c.cmd.Env, args[0])
	}
	c.cmd.Args, c.cmd.Dir = append(c.cmd.Args, args...), ts.MkAbs(".")
	if !onTerminal {
		c.cmd.Stdout, c.cmd.Stderr = c, c
		ts.Check(c.cmd.Start())
		return
	}
	var err error
	c.terminal, err = pty.StartWithSize(c.cmd, &pty.Winsize{Rows: 24, Cols: 80})
	ts.Check(err)
	c.copying.Go(func() { _, _ = io.Copy(c, c.terminal) })
}

// signal is "signal NAME INT|TERM|HUP|KILL".
func signal(ts *testscript.TestScript, _ bool, args []string) {
	signals := map[string]os.Signal{"INT": syscall.SIGINT, "TERM": syscall.SIGTERM, "HUP": syscall.SIGHUP, "KILL": syscall.SIGKILL}
	ts.Check(worldOf(ts).spawned[args[0]].cmd.Process.Signal(signals[args[1]]))
}

// reap is "reap NAME CODE", where -1 is death by a signal. The output becomes stdout.
func reap(ts *testscript.TestScript, _ bool, args []string) {
	c := worldOf(ts).spawned[args[0]]
	err := c.cmd.Wait()
	if c.copying.Wait(); c.terminal != nil {
		ts.Check(c.terminal.Close())
	}
	_, _ = io.WriteString(ts.Stdout(), c.text())
	noteRun(ts, c.text())
	checkExit(ts, err, number(ts, args[1]))
}

// expect is "expect NAME PATTERN...": each appears after the one before.
func expect(ts *testscript.TestScript, _ bool, args []string) {
	c := worldOf(ts).spawned[args[0]]
	defer func() { ts.Logf("%s", c.text()[c.seen:]) }()
	for _, pattern := range args[1:] {
		eventually(ts, "expecting "+pattern, func() bool {
			match := regexp.MustCompile(pattern).FindStringIndex(c.text()[c.seen:])
			if match != nil {
				c.seen += match[1]
			}
			return match != nil
		})
	}
}

// typeLine is "type NAME LINE", at its terminal.
func typeLine(ts *testscript.TestScript, _ bool, args []string) {
	_, err := worldOf(ts).spawned[args[0]].terminal.WriteString(args[1] + "\n")
	ts.Check(err)
}
