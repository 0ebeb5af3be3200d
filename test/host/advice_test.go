//go:build unix

package host

import (
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gofrs/flock"

	"github.com/ralphflow/ralphflow/internal/host"
)

// offered answers a prompt in this process, on a clock that only waiting moves,
// since the hook gives up on advice that a busy machine is slow to find.
func (p project) offered(t *testing.T, prompt string) (advice string, waited time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		answer, err := host.Hook{Host: "claude", Env: p.Env}.Answer(t.Context(), host.Event{Name: "UserPromptSubmit", Session: "first", Dir: p.Dir, Prompt: prompt})
		if err != nil {
			t.Fatal(err)
		}
		advice, waited = answer.Reason+answer.Specific.Context+answer.Specific.Reason, time.Since(began)
	})
	return advice, waited
}

func TestAPromptIsOfferedTheNotesAndTheAgentThatFitIt(t *testing.T) {
	p := newProject(t, "steps: [{id: a, do: Work.}]", "")
	p.Run("ralphflow", "memory", "add", "The invoice exporter rounds currency amounts half to even.")
	offered := func(prompt string) string {
		advice, _ := p.offered(t, prompt)
		return advice
	}
	const related = "audit the invoice exporter's currency amounts for injection vulnerabilities"

	p.expect(offered(related), "(unverified):\n> The invoice exporter rounds", "Agent: security-auditor")
	p.expectNothing(offered("why is the sky blue at noon and red at dusk?"))
	p.expectNothing(offered("/compact " + related))

	p.Write(".ralph-flow/config.yaml", "memory: off")
	p.expectNothing(offered(related))

	p.Write(".ralph-flow/config.yaml", "")
	p.begin()
	p.expectNothing(offered(related))
}

func TestAPromptDoesNotWaitForAnIndexThatIsBusy(t *testing.T) {
	p := newProject(t, "steps: [{id: a, do: Work.}]", "")
	p.Run("ralphflow", "memory", "add", "The invoice exporter rounds currency amounts half to even.")
	lock := flock.New(filepath.Join(p.Dir, ".git", "ralphflow", "memory", "lock"))
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	advice, waited := p.offered(t, "audit the invoice exporter's currency amounts for injection vulnerabilities")
	if strings.Contains(advice, "half to even") || waited > time.Second {
		t.Errorf("the hook waited %s for the index:\n%s", waited, advice)
	}
}
