//go:build unix

package bench

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/test/internal/rig"
)

const (
	initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}` + "\n"
	listTools  = `{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n" + `{"jsonrpc":"2.0","id":2,"method":"tools/list"}` + "\n"
)

// greet returns the time from starting the server to its answer to initialize, and the size of its tool list.
func greet(p *rig.Project) (answered time.Duration, listBytes int) {
	cmd := p.Command("ralphflow", "mcp")
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	answers := bufio.NewReader(out)
	ask := func(request, want string) string {
		_, _ = io.WriteString(in, request)
		answer, err := answers.ReadString('\n')
		if !strings.Contains(answer, want) {
			p.Fatalf("got %q, %v", answer, err)
		}
		return answer
	}
	began := time.Now()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		p.Fatal(err)
	}
	ask(initialize, `"serverInfo"`)
	answered = time.Since(began)
	listBytes = len(ask(listTools, "ralphflow_start"))
	if err := errors.Join(in.Close(), cmd.Wait()); err != nil {
		p.Fatal(err)
	}
	return answered, listBytes
}

func BenchmarkHookWithNoRun(b *testing.B) {
	p := repository(b, "", 100)
	times := map[string][]time.Duration{}
	for range 100 {
		for _, event := range []string{"version", "SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"} {
			cmd := p.Command("ralphflow", "hook", "claude")
			if event == "version" {
				cmd = p.Command("ralphflow", "--version")
			}
			cmd.Stdin = strings.NewReader(`{"hook_event_name":"` + event + `","session_id":"s","prompt":"hello","tool_name":"Bash","tool_input":{"command":"go test ./... | tail"}}`)
			began := time.Now()
			if out, err := cmd.CombinedOutput(); err != nil {
				b.Fatalf("%v: %s", err, out)
			}
			times[event] = append(times[event], time.Since(began))
		}
	}
	slowest := 0.0
	for event, each := range times {
		if event != "version" {
			slowest = max(slowest, median(each))
		}
	}
	report(b, map[string]float64{"slowest-hook-ms": slowest, "x-version": slowest / median(times["version"])})
}

// Advice is timed on a prompt that finds a note, in a project that has had runs.
func BenchmarkAdviceOnAPrompt(b *testing.B) {
	p := lessons(b, "", 100)
	p.Run("ralphflow", "memory", "add", "The invoice exporter rounds currency amounts half to even.")
	p.Write("w.yaml", "steps: [{id: a, run: 'true', verify: 'true'}]")
	for range 20 {
		p.Run("ralphflow", "start", "w.yaml", "an earlier task")
	}
	var hooks, versions []time.Duration
	for range 100 {
		cmd := p.Command("ralphflow", "hook", "claude")
		cmd.Stdin = strings.NewReader(`{"hook_event_name":"UserPromptSubmit","session_id":"s","prompt":"why are the invoice exporter's currency amounts off?"}`)
		began := time.Now()
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "half to even") {
			b.Fatalf("%v: %s", err, out)
		}
		answered := time.Now()
		p.Run("ralphflow", "--version")
		hooks, versions = append(hooks, answered.Sub(began)), append(versions, time.Since(answered))
	}
	report(b, map[string]float64{"advice-ms": median(hooks), "x-version": median(hooks) / median(versions)})
}

func BenchmarkMCP(b *testing.B) {
	p := repository(b, "", 100)
	var greetings, versions []time.Duration
	var size int
	for range 200 {
		var answered time.Duration
		answered, size = greet(p)
		began := time.Now()
		p.Run("ralphflow", "--version")
		greetings, versions = append(greetings, answered), append(versions, time.Since(began))
	}
	greeting, version := median(greetings), median(versions)
	report(b, map[string]float64{"initialize-ms": greeting, "version-ms": version, "x-version": greeting / version, "tool-list-bytes": float64(size)})
}
