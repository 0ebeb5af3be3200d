package proc

import (
	"os"
	"os/exec"
)

// gated runs the script $1 with the shell $0 once a line arrives on its input.
// Until then the process has its markers, and if we die first it runs nothing.
const gated = `read -r _ && exec "$0" -c "$1" sh`

// job is one started command.
type job struct {
	group  *group
	output *capture
	// errors is nil unless stderr has a pipe of its own.
	errors *capture
	// exited is closed once shell.ProcessState is set.
	exited chan struct{}
	shell  *exec.Cmd
	// status is bubblewrap's account of the command; nil outside a sandbox.
	status *os.File
}

func (s *Scope) startJob(c Command) (_ *job, err error) {
	// The child has its own copies of its files; ours are kept only if it starts.
	var theirs, ours []*os.File
	defer func() {
		if err != nil {
			theirs = append(theirs, ours...)
		}
		for _, file := range theirs {
			_ = file.Close()
		}
	}()
	output, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	theirs, ours = append(theirs, w), append(ours, output)
	j := &job{shell: exec.Command("sh", "-c", c.Script), exited: make(chan struct{})}
	j.shell.Dir, j.shell.Env, j.shell.Stdout, j.shell.Stderr = c.Dir, s.environment(c.Env), w, w

	var errorOutput *os.File
	if c.SplitErrors {
		if errorOutput, w, err = os.Pipe(); err != nil {
			return nil, err
		}
		theirs, ours, j.shell.Stderr = append(theirs, w), append(ours, errorOutput), w
	}
	input := c.Input
	if s.watchdog != nil {
		script := gated
		if input == "" {
			script += " </dev/null"
		}
		j.shell.Args, input = []string{"sh", "-c", script, j.shell.Path, c.Script}, "\n"+input
	}
	if input != "" {
		stdin, feed, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		theirs, ours, j.shell.Stdin = append(theirs, stdin), append(ours, feed), stdin
		// By then the watchdog has been told of the shell's session.
		defer func() { go writeAndClose(feed, input) }()
	}
	if s.sandbox != nil {
		if j.status, err = s.sandbox.wrap(j.shell); err != nil {
			return nil, err
		}
		theirs, ours = append(theirs, j.shell.ExtraFiles...), append(ours, j.status)
	}
	if j.group, err = startGroup(j.shell, s.watchdog); err != nil {
		return nil, err
	}
	if c.MaxOutput <= 0 {
		c.MaxOutput = defaultMaxOutput
	}
	j.output = startCapture(output, c.MaxOutput, c.Stream)
	if c.SplitErrors {
		j.errors = startCapture(errorOutput, c.MaxOutput, nil)
	}
	go func() {
		_ = j.shell.Wait() // ProcessState says the same.
		j.group.shellExited()
		close(j.exited)
	}()
	return j, nil
}

func (j *job) release() {
	j.group.release()
	j.output.close()
	if j.errors != nil {
		j.errors.close()
	}
}

// writeAndClose ignores errors, since a command need not read its input.
func writeAndClose(pipe *os.File, text string) {
	_, _ = pipe.WriteString(text)
	_ = pipe.Close()
}
