//go:build unix

package runner

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/proc"
)

func TestARecordedReplyIsNotAskedForAgainEvenAfterATornLine(t *testing.T) {
	dir := t.TempDir()
	shell := proc.NewScope([]string{"PATH=" + os.Getenv("PATH")})
	defer shell.Close()
	task := Task{
		Transcript: filepath.Join(dir, "transcript"), Root: dir, Dir: dir, Shell: shell,
		Redact: func(text string) string { return text }, OnActivity: func(agent.Activity) {},
	}
	for _, c := range []struct{ key, want string }{{"a", "x"}, {"a", "x"}, {"b", "xx"}, {"a", "x"}, {"b", "xx"}} {
		conversation, err := CLI{Name: "mine", Command: []string{"sh", "-c", "printf x >>starts; cat starts"}}.Open(t.Context(), task)
		if err != nil {
			t.Fatal(err)
		}
		if reply, err := conversation.Ask(t.Context(), agent.Prompt{Key: c.key}); err != nil || reply.Text != c.want {
			t.Fatalf("%s got %q and %v, want %q", c.key, reply.Text, err, c.want)
		}
		_ = conversation.Close()
		whole, _ := os.ReadFile(task.Transcript)
		if err := os.WriteFile(task.Transcript, append(whole, `{"v":1,"rep`...), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestARunningTotalIsCountedOnce(t *testing.T) {
	for _, c := range []struct{ before, since, total, want int }{{0, 0, 100, 100}, {100, 0, 250, 150}, {100, 120, 250, 30}, {100, 200, 250, 0}, {100, 10, 40, 30}} {
		if got := (meter{tally{Input: c.before}, tally{Input: c.since}}).read(tally{Input: c.total}); got.Input != c.want {
			t.Errorf("%+v: got %d", c, got.Input)
		}
	}
}
