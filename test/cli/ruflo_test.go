//go:build unix

package cli_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/test/internal/rig"
)

const (
	weatherAdapter = `
export const parseInput = (city) => ({messages: [{role: "user", content: city}], tools: [{name: "weather"}]})
export const formatOutput = (chat) => ({answer: chat.choices[0].message.content})`
	weatherRequest = `{"request_id": "r1", "adapter": "mine", "input": "Oslo"}`
	weatherCall    = `check call tool_calls weather {"city":"Oslo"}`
	patientAdapter = "adapters: {mine: {model: forecaster, parse_timeout: 1m, format_timeout: 1m}}\n"
)

func TestServeRunsAnAdapterAndTheCommandBehindItsTool(t *testing.T) {
	for name, flags := range map[string][]string{"in a child": nil, "without the sandbox": {"--no-sandbox"}} {
		t.Run(name, func(t *testing.T) {
			s := newServed(t, nil)
			s.model.Load(weatherCall + "\ncheck say Sunny.")
			s.Env = append(s.Env, "RALPHFLOW_SERVE_TOKEN=dummy-token")
			s.start(flags...)
			s.Write(".ralph-flow/adapters/mine.js", weatherAdapter)
			s.replace(".ralph-flow/config.yaml", patientAdapter+`tool_commands:
  weather: echo "[$(cat), \"$OPENAI_API_KEY$RALPHFLOW_SERVE_TOKEN\"]"`)
			s.expect("reloaded")

			if _, reply := s.send("/health", ""); !strings.Contains(reply, `"ruflo_version":"1.0"`) {
				t.Errorf("health: %s", reply)
			}
			if status, reply := s.send("/ruflo/invoke", weatherRequest); status != http.StatusUnauthorized {
				t.Errorf("without the token: %d %s", status, reply)
			}
			status, reply := s.send("/ruflo/invoke", weatherRequest, "X-Api-Key", "dummy-token")
			if status != http.StatusOK || reply != `{"answer":"Sunny.","request_id":"r1","ruflo_version":"1.0"}`+"\n" {
				t.Fatalf("got %d %s", status, reply)
			}
			if last := s.model.Requests("check")[1]; !strings.Contains(last, "model: forecaster\n") || !strings.Contains(last, `tool: [{"city":"Oslo"},""]`) {
				t.Errorf("the model got\n%s", last)
			}
			for _, event := range []string{"received", "parsed", "forwarded", "adapted", "delivered"} {
				s.expect(`"request_id":"r1".*"event":"` + event + `"`)
			}
			s.stop()
		})
	}
}

func TestAKilledServerLeavesNoAdapterOrCommandRunning(t *testing.T) {
	if _, err := exec.LookPath("ps"); err != nil {
		t.Skip("there is no ps to list the children with")
	}
	s := newServed(t, nil)
	s.model.Load(weatherCall)
	s.Write(".ralph-flow/adapters/mine.js", weatherAdapter)
	s.Write(".ralph-flow/config.yaml", patientAdapter+"tool_commands: {weather: 'ps -A -o ppid= -o pid= >saving; mv saving processes; sleep 600'}")
	s.start()
	go s.send("/ruflo/invoke", weatherRequest)
	var processes []byte
	s.until("the command starts", func() bool {
		processes, _ = os.ReadFile(filepath.Join(s.Dir, "processes"))
		return processes != nil
	})
	children := regexp.MustCompile(`(?m)^ *`+strconv.Itoa(s.server.cmd.Process.Pid)+` +(\d+)$`).FindAllSubmatch(processes, -1)
	if len(children) < 3 {
		t.Errorf("want an adapter, a command and a watchdog among\n%s", processes)
	}
	_ = s.server.cmd.Process.Kill()
	for _, child := range children {
		pid, _ := strconv.Atoi(string(child[1]))
		s.until("each child ends", func() bool { return !rig.Alive(pid) })
	}
}

func (s *served) until(what string, happened func() bool) {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("waited in vain until %s", what)
		}
	}
}
