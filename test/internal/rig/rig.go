// Package rig builds the real binary and gives it a clean place to run.
package rig

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	// Makes go test run again when any code of the binary changes.
	_ "github.com/ralphflow/ralphflow/internal/cli"
)

// programs are all that a test finds on its PATH, where this machine has them.
const programs = "awk bash bwrap cat chmod cmp cp cut date diff dirname env false find git go gofmt grep head kill ln ls make mkdir mv " +
	"node npm ps rm sed seq sh sleep sort tail tar tee test touch tr true uname wc xargs"

var (
	// Binary is the path of ralphflow, once Main has built it.
	Binary  string
	goCache string
)

// Main builds the binary and runs the tests.
func Main(m *testing.M, otherCommands ...string) {
	// These tests spend much of their time waiting. A flag that is given is parsed later, and wins.
	_ = flag.Set("test.parallel", fmt.Sprint(2*runtime.GOMAXPROCS(0)))
	dir, err := os.MkdirTemp("", "ralphflow-bin-")
	if err == nil {
		err = install(dir, otherCommands)
	}
	code := 1
	if err == nil {
		code = m.Run()
	}
	if err = errors.Join(err, os.RemoveAll(dir)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func install(dir string, otherCommands []string) error {
	Binary = filepath.Join(dir, "ralphflow")
	args := []string{"build", "-ldflags=-s -w", "-o", dir}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	for _, command := range append(otherCommands, "ralphflow") {
		args = append(args, "github.com/ralphflow/ralphflow/cmd/"+command)
	}
	if out, err := exec.Command("go", args...).CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	out, err := exec.Command("go", "env", "GOCACHE").Output()
	goCache = strings.TrimSpace(string(out))
	for program := range strings.FieldsSeq(programs) {
		if path, missing := exec.LookPath(program); missing == nil {
			err = errors.Join(err, os.Symlink(path, filepath.Join(dir, program)))
		}
	}
	return err
}

// Env is a whole environment: an empty home, a PATH of its own and no real key.
// The model is whatever serves Chat Completions at url.
func Env(home, url string) []string {
	return []string{
		"HOME=" + home, "PATH=" + filepath.Dir(Binary), "LANG=C.UTF-8", "TERM=xterm-256color",
		"OPENAI_BASE_URL=" + url, "OPENAI_API_KEY=dummy-key-for-tests", "RALPHFLOW_MODEL=worker", "RALPHFLOW_SANDBOX=off",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
		// From 2.47 on, git's maintenance outlives the commit that starts it, and writes in .git while a test removes that.
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=maintenance.auto", "GIT_CONFIG_VALUE_0=false",
		"GOCACHE=" + goCache, "GOFLAGS=-buildvcs=false", "GOPROXY=off", "GOTOOLCHAIN=local", "GORACE=atexit_sleep_ms=0",
		"npm_config_offline=true", "npm_config_update_notifier=false",
	}
}

// Project is a folder that programs are run in.
type Project struct {
	testing.TB
	Dir string
	Env []string
}

// NewProject returns an empty folder whose model is at url.
func NewProject(tb testing.TB, url string) *Project {
	return &Project{TB: tb, Dir: tb.TempDir(), Env: Env(tb.TempDir(), url)}
}

// Command prepares a program; "ralphflow" is the binary under test.
func (p *Project) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(filepath.Dir(Binary), program), args...)
	cmd.Dir, cmd.Env = p.Dir, p.Env
	return cmd
}

// Run returns the output of a program that has to succeed.
func (p *Project) Run(program string, args ...string) string {
	p.Helper()
	out, err := p.Command(program, args...).CombinedOutput()
	if err != nil {
		p.Fatalf("%s %s: %v\n%s", program, args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Write makes a file and its folders.
func (p *Project) Write(path, content string) {
	p.Helper()
	path = filepath.Join(p.Dir, path)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
		p.Fatal(err)
	}
}
