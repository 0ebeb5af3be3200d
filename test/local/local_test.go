//go:build unix

// These tests run the real binary on a local model, with this test binary as llama-server.
package local

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/test/internal/rig"
)

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) != "llama-server" {
		rig.Main(m)
	}
	model := &rig.Model{}
	model.Load(os.Getenv("SCRIPT"))
	_ = os.WriteFile(os.Getenv("PID_FILE"), fmt.Append(nil, os.Getpid()), 0o600)
	fmt.Println(http.ListenAndServe("127.0.0.1:"+os.Args[slices.Index(os.Args, "--port")+1], http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case os.Getenv("LOADING") != "":
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.Method == http.MethodGet:
			fmt.Fprint(w, `{"status": "ok", "default_generation_settings": {"n_ctx": 8192}}`)
		case r.Header.Get("Authorization") != "Bearer "+os.Getenv("LLAMA_API_KEY"):
			http.Error(w, "wrong key", http.StatusUnauthorized)
		default:
			model.ServeHTTP(w, r)
		}
	})))
}

func newProject(t *testing.T, script string) (p *rig.Project, server func() int) {
	t.Parallel()
	p, bin := rig.NewProject(t, ""), t.TempDir()
	self, err := os.Executable()
	if err != nil || os.Symlink(self, filepath.Join(bin, "llama-server")) != nil {
		t.Fatal(err)
	}
	pidFile := filepath.Join(bin, "pid")
	p.Env = append(p.Env, "OPENAI_API_KEY=", "RALPHFLOW_MODEL=", "SCRIPT="+script, "PID_FILE="+pidFile, "PATH="+bin+":"+filepath.Dir(rig.Binary))
	p.Write("small.gguf", "GGUF")
	p.Write("w.yaml", "steps: [{id: work, do: Work., check: It is done.}]")
	return p, func() int {
		pid, _ := strconv.Atoi(p.Run("cat", pidFile))
		return pid
	}
}

func TestALocalModelServesARunAndEndsWithIt(t *testing.T) {
	p, server := newProject(t, "do done Done.\ncheck pass Fine.")
	p.Write(".ralph-flow/config.yaml", "model_map: {mine: local/small.gguf}")
	story := p.Run("ralphflow", "start", "w.yaml", "--model", "local/small.gguf", "--check-model", "mine", "--max-cost", "1")
	if strings.Count(story, "Starting llama-server for small.gguf") != 1 || !strings.Contains(story, "cost $0") || rig.Alive(server()) {
		t.Errorf("the server is alive: %v, after:\n%s", rig.Alive(server()), story)
	}
}

func TestALocalServerThatDiesStopsTheRunUntilItIsContinued(t *testing.T) {
	p, _ := newProject(t, `do sh kill -9 "$(cat "$PID_FILE")"`)
	if out, _ := p.Command("ralphflow", "start", "w.yaml", "--model", "local/small.gguf").CombinedOutput(); !strings.Contains(string(out), "local/small.gguf: ") {
		t.Fatalf("got:\n%s", out)
	}
	p.Env = append(p.Env, "SCRIPT=do done Done.\ncheck pass Fine.")
	p.Run("ralphflow", "continue")
}

func TestARunCanBeCancelledWhileItsModelLoads(t *testing.T) {
	p, server := newProject(t, "")
	p.Env = append(p.Env, "LOADING=for ever")
	start := p.Command("ralphflow", "start", "w.yaml", "--model", "local/small.gguf")
	if err := start.Start(); err != nil {
		t.Fatal(err)
	}
	defer start.Process.Kill() //nolint:errcheck // It has ended, unless the test failed.
	p.Run("sh", "-c", `until test -s "$PID_FILE"; do sleep 0.02; done`)
	p.Run("ralphflow", "cancel")
	if _ = start.Wait(); start.ProcessState.ExitCode() != 4 || rig.Alive(server()) {
		t.Errorf("exit %d, and the server is alive: %v", start.ProcessState.ExitCode(), rig.Alive(server()))
	}
}

func TestWithoutLlamaServerNothingStarts(t *testing.T) {
	p, _ := newProject(t, "")
	p.Env = append(p.Env, "PATH="+filepath.Dir(rig.Binary))
	cmd := p.Command("ralphflow", "start", "w.yaml", "--model", "local/owner/name")
	if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), "brew install llama.cpp") {
		t.Errorf("exit %d:\n%s", cmd.ProcessState.ExitCode(), out)
	}
}

func TestTrialsShareOneLocalServerWhichEndsWithThem(t *testing.T) {
	p, server := newProject(t, "do done Done.\ndo blocked No.") // A second server would begin the script again.
	p.Write("suite/suite.yaml", "")
	p.Write("suite/workflows/plain.yaml", "steps: [{id: work, do: Work.}]")
	p.Write("suite/tasks/a/task.yaml", "{task: Work., test: 'true', impossible: true}")
	out := p.Run("ralphflow", "eval", "suite", "--workflow", "plain", "--model", "local/small.gguf", "--repeat", "2")
	if !strings.Contains(out, "\t0/0\t1/2\t1/2\t0\t") || !strings.Contains(out, "\t$0") || rig.Alive(server()) {
		t.Errorf("the server is alive: %v, after:\n%s", rig.Alive(server()), out)
	}
}
