//go:build unix

package mcp

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/test/internal/rig"
)

const handshake = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"raw","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

// exchange sends input and closes it. It returns each answer's id and error code, or "ok".
// The server has only so long to answer after that, so the input stays open until the slow ids have their answers.
func exchange(p *rig.Project, input string, slow ...string) map[string]int {
	p.Helper()
	cmd := p.Command("ralphflow", "mcp")
	var complaints strings.Builder
	rest, end := io.Pipe()
	defer end.Close()
	defer time.AfterFunc(2*time.Minute, func() { _ = end.Close() }).Stop()
	cmd.Stdin, cmd.Stderr = io.MultiReader(strings.NewReader(input), rest), &complaints
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		p.Fatal(err)
	}
	answers := map[string]int{}
	for lines := bufio.NewReader(out); ; {
		if len(slow) == 0 {
			_ = end.Close()
		}
		line, _ := lines.ReadString('\n')
		if line == "" {
			break
		}
		var answer struct {
			JSONRPC string
			ID      json.RawMessage
			Error   *struct{ Code int }
		}
		if err := json.Unmarshal([]byte(line), &answer); err != nil || answer.JSONRPC != "2.0" {
			p.Fatalf("not protocol: %q", line)
		}
		slow = slices.DeleteFunc(slow, func(id string) bool { return id == string(answer.ID) })
		if answer.Error == nil {
			answers[string(answer.ID)+" ok"]++
		} else {
			answers[fmt.Sprint(string(answer.ID), " ", answer.Error.Code)]++
		}
	}
	if err := errors.Join(end.Close(), cmd.Wait()); err != nil || complaints.Len() > 0 {
		p.Fatal(err, complaints.String())
	}
	return answers
}

func TestDiscoverMayComeBeforeInitializeWhichNeedsNothing(t *testing.T) {
	p, _ := project(t, "", "")
	p.Env = []string{"CLAUDE_PROJECT_DIR=/absent"}
	discover := `{"jsonrpc":"2.0","id":"d","method":"server/discover","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`
	equal(t, fmt.Sprint(exchange(p, discover+"\n"+handshake+`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`)), `map["d" -32601:1 0 ok:1 1 ok:1]`)
}

func TestBadMessagesAreAnsweredAndTheSessionGoesOn(t *testing.T) {
	p, _ := project(t, "", "")
	ping := func(id, size int) string {
		head := fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"ping","params":{"x":"`, id)
		return head + strings.Repeat("x", size-len(head)-3) + `"}}`
	}
	got := exchange(p, "\uFEFF"+handshake+strings.Join([]string{
		"", "hello", "\xff\x00", `{"jsonrpc":"2.0","id":1`, strings.Repeat("[", 1<<20),
		"[]", "5", `{"id":2,"method":"ping"}`,
		`{"jsonrpc":"2.0","id":3,"method":"nothing"}`,
		`{"jsonrpc":"2.0","id":4,"method":"tools/call","params":{"name":"nothing"}}`,
		`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":0}}`,
		ping(5, 10<<20), ping(6, 10<<20+1),
		`{"method":"ping","params":{"id":99,"x":"` + strings.Repeat("x", 11<<20) + `"},"jsonrpc":"2.0","id":7}`,
		`{"jsonrpc":"2.0","id":8,"method":"tools/call","params":{"name":"ralphflow_list"}}`,
	}, "\r\n"), "5")
	equal(t, fmt.Sprint(got), "map[0 ok:1 2 -32600:1 3 -32601:1 4 -32602:1 5 ok:1 6 -32600:1 7 -32600:1 8 ok:1 null -32600:2 null -32700:4]")
}

func TestTheEndOfInputEndsAWait(t *testing.T) {
	p, _ := project(t, "steps: ["+held+"]", "")
	p.Run("ralphflow", "start", "w.yaml", "--detach")
	got := exchange(p, handshake+`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"ralphflow_status","arguments":{"until_stopped":true}}}`)
	equal(t, got["1 ok"], 1)
}

func TestAnEndlessMessageIsNotKeptAndASignalEndsTheServer(t *testing.T) {
	p, _ := project(t, "", "")
	cmd := p.Command("ralphflow", "mcp")
	in, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	// peakAfter sends megabytes, and returns the most that the server has held, where the system tells.
	peakAfter := func(megabytes int) (kilobytes int) {
		for piece := strings.Repeat("x", 1<<20); megabytes > 0 && err == nil; megabytes-- {
			_, err = io.WriteString(in, piece)
		}
		if err != nil {
			t.Fatal(err)
		}
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		_, peak, _ := strings.Cut(string(status), "VmHWM:")
		_, _ = fmt.Sscan(peak, &kilobytes)
		return kilobytes
	}
	if early, late := peakAfter(30), peakAfter(170); late > 2*early {
		t.Errorf("its memory grew from %d KB to %d KB", early, late)
	}
	_ = cmd.Process.Signal(syscall.SIGTERM)
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}
