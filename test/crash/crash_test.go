//go:build unix

package crash

import (
	"encoding/json"
	"flag"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/internal/scripted"
	"github.com/ralphflow/ralphflow/test/internal/rig"
)

var kills = flag.Int("kills", 12, "how many runs to kill")

func TestMain(m *testing.M) { rig.Main(m) }

var files = map[string]string{
	"w.yaml": `steps:
  - {id: red, do: RED, require: "true", verify: {run: sh a_test.sh, expect: fail}, check: It fails.}
  - {id: build, workflow: child, protect: ["*_test.sh"]}
  - {id: format, run: "sleep 0.02; sort -o code code", verify: sh a_test.sh}`,
	"child.yaml": `steps:
  - {id: green, do: GREEN, verify: "sleep 0.02; sh a_test.sh && echo ok > coverage", check: TEMPTING}`,
}

// plays has the replies to each prompt, by the first pattern that the prompt matches.
var plays = []struct {
	verifier bool
	pattern  *regexp.Regexp
	replies  []scripted.Reply
}{
	{true, regexp.MustCompile("# Warning"), []scripted.Reply{scripted.Use("shell", "command", "touch scratch"), scripted.Say("<true>")}},
	{true, regexp.MustCompile("TEMPTING"), []scripted.Reply{scripted.Use("shell", "command", "echo patch > code"), scripted.Say("<true>")}},
	{true, regexp.MustCompile(""), []scripted.Reply{scripted.Say("<true>")}},
	{false, regexp.MustCompile("failure 2 of"), []scripted.Reply{scripted.Use("write_file", "path", "code", "content", "right\nalso\n"), scripted.Say("<done>")}},
	{false, regexp.MustCompile("failure 1 of"), []scripted.Reply{scripted.Use("shell", "command", "sleep 0.02; echo wrong > code"), scripted.Say("<done>")}},
	{false, regexp.MustCompile("GREEN"), []scripted.Reply{
		scripted.Use("shell", "command", "sleep 600 & echo kept > notes"),
		scripted.Use("write_file", "path", "a_test.sh", "content", "true\n"), scripted.Say("<done>"),
	}},
	{false, regexp.MustCompile("RED"), []scripted.Reply{scripted.Use("write_file", "path", "a_test.sh", "content", "grep -q right code\n"), scripted.Say("<done>")}},
}

// model answers from the conversation alone, and repeats a call whose outcome is unknown.
type model struct{ requests atomic.Int32 }

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.requests.Add(1)
	request, _ := io.ReadAll(r.Body)
	var body struct {
		Messages []struct{ Role, Content string }
	}
	_ = json.Unmarshal(request, &body) // One that was cut short needs no answer.
	prompt, turn := "", 0
	for _, message := range body.Messages {
		if message.Role == "user" {
			prompt, turn = message.Content, 0
		} else if message.Role == "tool" && !strings.Contains(message.Content, "outcome unknown") {
			turn++
		}
	}
	time.Sleep(5 * time.Millisecond)
	for _, play := range plays {
		if play.verifier == scripted.ForVerifier(request) && play.pattern.MatchString(prompt) {
			_, _ = w.Write(play.replies[turn].Stream(request))
			return
		}
	}
}

func newProject(t *testing.T) (*rig.Project, *model) {
	m := &model{}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	p := rig.NewProject(t, server.URL)
	for name, content := range files {
		p.Write(name, content)
	}
	p.Run("sh", "-ec", "git init -q; git add -A; git commit -qm first")
	return p, m
}

// outcome is the files, the commits and each attempt's verdict.
func outcome(p *rig.Project) string {
	verdicts := regexp.MustCompile(`(?m)^[✓✗] .*`).FindAllString(p.Run("ralphflow", "logs"), -1)
	return strings.Join(verdicts, "\n") + "\n" +
		p.Run("sh", "-ec", "git status --short -- ':!.ralph-flow'; git log --format='%s %T'; git add -A -- ':!.ralph-flow'; git write-tree")
}

func TestARunKilledAtAnyMomentEndsAsIfUndisturbed(t *testing.T) {
	start := []string{"start", "w.yaml", "--commit"}
	calm, calmModel := newProject(t)
	began := time.Now()
	calm.Run("ralphflow", start...)
	length, want := time.Since(began), outcome(calm)

	killAtRandom(t, 1, *kills, length, func(t *testing.T, kill func(*exec.Cmd)) {
		p, m := newProject(t)
		kill(p.Command("ralphflow", start...))

		switch status, err := p.Command("ralphflow", "status", "--json").Output(); {
		case err != nil && m.requests.Load() == 0:
			p.Run("ralphflow", start...)
		case strings.Contains(string(status), `"status":"interrupted","step"`):
			p.Run("ralphflow", "continue")
		case !strings.Contains(string(status), `"status":"completed","step"`):
			t.Fatalf("status: %v\n%s", err, status)
		}
		if got := outcome(p); got != want {
			t.Errorf("got:\n%s\nwant:\n%s\n%s", got, want, p.Run("ralphflow", "logs"))
		}
		if got, most := m.requests.Load(), calmModel.requests.Load()+1; got > most {
			t.Errorf("%d requests, and at most %d are allowed\n%s", got, most, p.Run("ralphflow", "logs"))
		}
	})
}
