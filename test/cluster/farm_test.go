//go:build e2e && linux

// These tests run the real binaries against a real Temporal dev server, with only loopback.
package cluster

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	_ "github.com/ralphflow/ralphflow/internal/cluster" // Makes go test run again when its code changes.
	"github.com/ralphflow/ralphflow/test/internal/offline"
	"github.com/ralphflow/ralphflow/test/internal/rig"
)

func TestMain(m *testing.M) {
	offline.WithConda(func() { rig.Main(m, "ralphflow-cluster") }, "temporalio-cli=1.7.0")
}

func eventually(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatal("it never happened that ", what)
		}
	}
}

func contains(tb testing.TB, text string, wants ...string) {
	tb.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			tb.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func equal[T comparable](tb testing.TB, got, want T) {
	tb.Helper()
	if got != want {
		tb.Errorf("got %v, want %v", got, want)
	}
}

// process is a program in the background.
type process struct {
	*exec.Cmd
	mu   sync.Mutex
	said bytes.Buffer
	// exit waits for it, and returns its code.
	exit func() int
}

func (p *process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.said.Write(data)
}

func (p *process) output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.said.String()
}

func (p *process) end(signal os.Signal) int {
	_ = p.Process.Signal(signal) // It may have ended.
	return p.exit()
}

func launch(cmd *exec.Cmd) *process {
	p := &process{Cmd: cmd}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = p, p, time.Second
	if err := cmd.Start(); err != nil {
		panic(err)
	}
	p.exit = sync.OnceValue(func() int {
		_ = cmd.Wait() // The code tells.
		return cmd.ProcessState.ExitCode()
	})
	return p
}

func spawn(tb testing.TB, cmd *exec.Cmd) *process {
	p := launch(cmd)
	tb.Cleanup(func() {
		if p.end(os.Kill); tb.Failed() {
			tb.Logf("%s said:\n%s", cmd.Args[1:], p.output())
		}
	})
	return p
}

// firstPort is below those that the kernel hands out, so in this namespace
// nothing takes a server's port before it starts, or while it is down.
const firstPort = 17000

var servers atomic.Int32

type server struct {
	*process
	port string
	// database is a file, or empty for memory.
	database string
}

func (s *server) address() string { return "127.0.0.1:" + s.port }

func (s *server) command(args ...string) *exec.Cmd {
	cmd := exec.Command(offline.Program("temporal"), append(args, "--disable-config-file", "--disable-config-env")...)
	cmd.Env = []string{"HOME=" + filepath.Dir(rig.Binary)}
	return cmd
}

func (s *server) start() *server {
	if s.port == "" {
		s.port = strconv.Itoa(firstPort + int(servers.Add(1)))
	}
	s.process = launch(s.command("server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", s.port, "--db-filename="+s.database))
	for deadline := time.Now().Add(time.Minute); !strings.Contains(s.output(), s.port); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			panic("Temporal did not start: " + s.output())
		}
	}
	return s
}

// sharedServer ends with the namespace.
var sharedServer = sync.OnceValue(new(server).start)

// farm is a project, its remote and a task queue of its own. The project has no key: only workers do.
type farm struct {
	*rig.Project
	server        *server
	remote, model string
}

var files = map[string]string{"README": "A project.\n", "tasks.md": "- [ ] apple\n- [ ] pear\n- [ ] plum\n"}

func newProject(tb testing.TB, url, workflow string) *rig.Project {
	p := rig.NewProject(tb, url)
	for name, content := range files {
		p.Write(name, content)
	}
	p.Write("w.yaml", workflow)
	p.Run("sh", "-ec", "git init -q -b main; git add -A; git commit -qm first")
	return p
}

func serveModel(tb testing.TB, model http.Handler) string {
	s := httptest.NewServer(model)
	tb.Cleanup(s.Close)
	return s.URL
}

func scripted(script string) *rig.Model {
	model := &rig.Model{}
	model.Load(script)
	return model
}

func newFarm(tb testing.TB, s *server, workflow string, model http.Handler) *farm {
	f := &farm{Project: newProject(tb, "", workflow), server: s, remote: tb.TempDir(), model: serveModel(tb, model)}
	f.Env = slices.DeleteFunc(f.Env, func(entry string) bool {
		return strings.HasPrefix(entry, "OPENAI_") || strings.HasPrefix(entry, "RALPHFLOW_MODEL")
	})
	f.Env = append(f.Env, f.temporal()...)
	f.Run("git", "init", "-q", "--bare", f.remote)
	f.Run("git", "remote", "add", "origin", f.remote)
	return f
}

func (f *farm) temporal() []string {
	return []string{"TEMPORAL_ADDRESS=" + f.server.address(), "TEMPORAL_TASK_QUEUE=" + f.Name() + filepath.Base(f.remote)}
}

// worker has a home and a folder of its own.
func (f *farm) worker(flags ...string) *process {
	machine := rig.NewProject(f.TB, f.model)
	machine.Env = append(machine.Env, f.temporal()...)
	offline.EndLeftovers(f.TB, machine.Env)
	w := spawn(f.TB, machine.Command("ralphflow-cluster", append([]string{"worker"}, flags...)...))
	eventually(f, "a worker began", func() bool { return strings.Contains(w.output(), "serves task queue") })
	return w
}

func (f *farm) background(args ...string) *process {
	return spawn(f.TB, f.Command("ralphflow-cluster", args...))
}

// approve returns a continue that has opened the gate, and now only watches.
func (f *farm) approve() *process {
	watcher := f.background("continue")
	eventually(f, "the approval showed", func() bool { return strings.Contains(watcher.output(), "Approved.") })
	return watcher
}

// exits returns the output of a command of ralphflow-cluster.
func (f *farm) exits(code int, args ...string) string {
	f.Helper()
	return exits(f.Project, code, "ralphflow-cluster", args...)
}

func exits(p *rig.Project, code int, program string, args ...string) string {
	p.Helper()
	out, err := p.Command(program, args...).CombinedOutput()
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	}
	if got != code {
		p.Fatalf("%s %s exited %d, not %d:\n%s", program, args, got, code, out)
	}
	return string(out)
}

// statusOf asks no cluster.
func statusOf(p *rig.Project) (status artifacts.Status) {
	p.Helper()
	if err := json.Unmarshal([]byte(p.Run("ralphflow", "status", "--json")), &status); err != nil {
		p.Fatal(err)
	}
	return status
}

func (f *farm) run() string { return statusOf(f.Project).Run }

// onBranch returns a file as the remote has it on the run's branch.
func (f *farm) onBranch(file string) string {
	return f.Run("git", "-C", f.remote, "show", "ralphflow/"+f.run()+":"+file)
}

func eventsOf(p *rig.Project) (events []engine.Event) {
	for line := range strings.Lines(p.Run("ralphflow", "logs", "--json")) {
		var event engine.Event
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			p.Fatal(err)
		}
		events = append(events, event)
	}
	return events
}
