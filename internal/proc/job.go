package proc

import (
	"os"
	"os/exec"
)

// gated runs the script $1 with the shell $0 once a line arrives on its input.
// Until then the process has its markers, and if we die first it runs nothing.
const gated = `read -r _ && exec "$0" -c "$1" sh </dev/null`

// job is one started command.
type job struct {
	group  *group
	output *capture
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
	j.shell.Dir, j.shell.Env, j.shell.Stdout, j.shell.Stderr = c.Dir, s.env, w, w

	if s.watchdog != nil {
		wait, gate, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		theirs = append(theirs, wait, gate)
		j.shell.Args, j.shell.Stdin = []string{"sh", "-c", gated, j.shell.Path, c.Script}, wait
		// By then the watchdog has been told of the shell's session.
		defer func() { _, _ = gate.WriteString("\n") }()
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
	j.output = startCapture(output, c.MaxOutput)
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
}
