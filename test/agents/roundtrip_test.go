//go:build e2e

package agents

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/test/internal/agentcli"
)

type client func(s *agentcli.Served, task string, args ...string) agentcli.Outcome

var (
	codex    client = (*agentcli.Served).Codex
	claude   client = (*agentcli.Served).Claude
	opencode client = (*agentcli.Served).OpenCode
)

const (
	task  = "Do the sum, then mend the greeting."
	final = "All done: \"héllo\" → 世界."
	token = "RALPHFLOW_SERVE_TOKEN=dummy-serve-token"
)

func TestEachClientRunsACommandAndEditsAFile(t *testing.T) {
	t.Parallel()
	// The new line needs escaping in JSON, and twice over in a script.
	const before, after = "greeting = helo", `greeting = "héllo\n" <世界> & $HOME`
	for name, c := range map[string]struct {
		run      client
		model    string
		ownModel bool
		env      []string
		// called shows that the client's tools had the shape that the case is here for.
		called string
	}{
		"codex with its default model": {run: codex, model: "coder", ownModel: true, called: `^(\w*exec ?){3}$`},
		"codex with an unknown model":  {run: codex, model: "coder", env: []string{token}, called: `^(exec_command ?){3}$`},
		"codex with a freeform patch":  {run: codex, model: "gpt-5.5", called: `^exec_command exec_command apply_patch$`},
		"claude":                       {run: claude, model: "coder", env: []string{token}, called: `^Bash Read Edit$`},
		"opencode":                     {run: opencode, model: "lan/coder", env: []string{token}, called: `^bash read edit$`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, p := serve(t, c.model, c.env...)
			s.OwnModel = c.ownModel
			s.Write("greeting.txt", "top\n"+before+"\nbottom\n")
			file := filepath.Join(s.Dir, "greeting.txt")
			p.load(
				reply{text: "Two things at once.", calls: []action{shell(`echo "sum=$((6 * 7))" | tee sum.txt`), read(file)}},
				reply{calls: []action{edit(file, before, after)}},
				reply{text: final},
			)
			outcome := c.run(s, task)
			expectSuccess(t, outcome)
			expectFile(s, "sum.txt", "sum=42\n")
			expectFile(s, "greeting.txt", "top\n"+after+"\nbottom\n")

			requests, called := p.seen()
			if len(requests) != 3 || !regexp.MustCompile(c.called).MatchString(called) {
				t.Fatalf("%d requests, in which the model called %s", len(requests), called)
			}
			if !requests[0].mentions(task) {
				t.Error("the model was not given the task")
			}
			for n, want := range []string{"sum=42", before, ""} {
				if got := requests[2].result(n); got == "" || !strings.Contains(got, want) {
					t.Errorf("call %d returned %q, want %q", n, got, want)
				}
			}
			want := agentcli.Conversation{Name: outcome.Conversation, Calls: 3, InputTokens: 3 * inputTokens, OutputTokens: 3 * outputTokens}
			if rows := s.Conversations(); len(rows) != 1 || rows[0] != want {
				t.Errorf("stats has %+v, want %+v", rows, want)
			}
		})
	}
}

func expectSuccess(t *testing.T, outcome agentcli.Outcome) {
	t.Helper()
	if outcome.ExitCode != 0 || outcome.Text != final {
		t.Errorf("the client ended with %+v", outcome)
	}
}

func expectFile(s *agentcli.Served, name, want string) {
	s.Helper()
	if got, err := os.ReadFile(filepath.Join(s.Dir, name)); string(got) != want {
		s.Errorf("%s has %q (%v), want %q", name, got, err, want)
	}
}
