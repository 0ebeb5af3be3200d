package eval

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/proc"
)

// Lab is where a suite's trials are run and graded. It must be closed.
type Lab struct {
	// Keep leaves each trial's folder in place.
	Keep bool

	suite    *Suite
	env      driver.Env
	setup    driver.Setup
	watchdog *proc.Watchdog
	servers  *driver.Servers
	confined bool
}

// Open reads the user's configuration. That of the project in the current folder has no part in a trial.
func Open(ctx context.Context, suite *Suite, env driver.Env) (*Lab, error) {
	if temp, err := realPath(os.TempDir()); err != nil {
		return nil, err
	} else if strings.HasPrefix(temp+"/", suite.Dir+"/") {
		return nil, driver.Usagef("trials are run in %s, which is in the suite, beside the hidden tests. Set TMPDIR to another folder", temp)
	}
	l := &Lab{suite: suite, env: trialEnv(env, suite.Dir)}
	project, err := l.newProject(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer remove(project.Root)
	if l.setup, err = project.Setup(); err != nil {
		return nil, err
	}
	if l.watchdog, err = proc.StartWatchdog(); err != nil {
		return nil, err
	}
	l.servers = driver.NewServers(l.watchdog)
	l.confined = l.setup.Sandbox != config.SandboxOff && proc.ProbeSandbox(ctx) == nil
	if l.setup.Sandbox == config.SandboxRequired && !l.confined {
		l.Close()
		return nil, driver.Usagef("the config requires a sandbox: %w", proc.ProbeSandbox(ctx))
	}
	return l, nil
}

// Close stops the local models.
func (l *Lab) Close() {
	l.servers.Stop()
	l.watchdog.Close()
}

// trialEnv leaves out what would point an agent at the suite, or git at another repository.
func trialEnv(env driver.Env, suite string) driver.Env {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		switch name {
		case "PATH", "HOME":
			return false
		case "PWD", "OLDPWD", "_":
			return true
		}
		return strings.HasPrefix(name, "GIT_") && !strings.HasPrefix(name, "GIT_CONFIG") || strings.Contains(value+"/", suite+"/")
	})
}

// newProject commits files to a new repository, whose name tells nothing of the task.
func (l *Lab) newProject(ctx context.Context, files tree) (project *driver.Project, err error) {
	dir, err := os.MkdirTemp("", "project-")
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			remove(dir)
		}
	}()
	if err := files.write(dir); err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, "sh", "-ec", "git init -q -b main --template=; git add -A; "+
		"git -c user.name=ralphflow -c user.email=ralphflow@localhost -c maintenance.auto=false commit -q --allow-empty -m Start")
	// The user's hooks and signing have no part in it.
	cmd.Dir, cmd.Env = dir, append(slices.Clip(l.env), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, errors.Join(ctx.Err(), fmt.Errorf("making a trial's git repository: %w: %s", err, out))
	}
	if project, err = driver.Open(ctx, dir, l.env); err == nil {
		project.Servers = l.servers
	}
	return project, err
}

// remove lets a temporary folder be if it resists: that is no reason to lose a result.
func remove(dir string) { _ = os.RemoveAll(dir) }

// run gives a command what an agent's would get: no keys, and the sandbox.
func (l *Lab) run(ctx context.Context, command proc.Command) (proc.Result, error) {
	scope := l.watchdog.NewScope(l.setup.CommandEnv())
	defer scope.Close()
	if l.confined {
		scope.Confine(&proc.Sandbox{Writable: slices.Concat([]string{command.Dir}, proc.ScratchFolders(l.env.Get), l.setup.Writable)})
	}
	return scope.Run(ctx, command)
}

// grade is what the hidden tests made of some work.
type grade struct {
	proc.Result
	// failure is empty if they passed.
	failure string
}

func (l *Lab) grade(ctx context.Context, task Task, work string) (g grade, err error) {
	dir, err := os.MkdirTemp("", "ralphflow-grade-")
	if err != nil {
		return g, err
	}
	defer remove(dir)
	if err := task.assemble(work, dir); err != nil {
		return g, fmt.Errorf("copying the work to grade it: %w", err)
	}
	g.Result, err = l.run(ctx, proc.Command{Script: task.Grade, Dir: dir, Timeout: task.Timeout, MaxOutput: 1 << 20})
	switch {
	case g.TimedOut:
		g.failure = fmt.Sprintf("the hidden tests were still running after %s", task.Timeout)
	case g.ExitCode != 0:
		g.failure = "the hidden tests fail"
	case task.Expect != nil && !task.Expect.MatchString(g.Output):
		g.failure = "the hidden tests exit 0 without printing what the task expects"
	}
	return g, err
}

// withFiles lays trees over one another in a folder that lasts as long as the call.
func withFiles(use func(dir string) error, layers ...tree) error {
	dir, err := os.MkdirTemp("", "ralphflow-check-")
	if err != nil {
		return err
	}
	defer remove(dir)
	for _, layer := range layers {
		if err := layer.write(dir); err != nil {
			return err
		}
	}
	return use(dir)
}
