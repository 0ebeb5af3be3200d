//go:build unix

package host

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

func TestAPromptIsOfferedTheNotesAndTheAgentThatFitIt(t *testing.T) {
	p := newProject(t, "steps: [{id: a, do: Work.}]", "")
	p.Run("ralphflow", "memory", "add", "The invoice exporter rounds currency amounts half to even.")
	c := p.open("first")
	offered := func(prompt string) string { return c.hook("UserPromptSubmit", object{"prompt": prompt}) }
	const related = "audit the invoice exporter's currency amounts for injection vulnerabilities"

	p.expect(offered(related), "(unverified):\n> The invoice exporter rounds", "Agent: security-auditor")
	p.expectNothing(offered("why is the sky blue at noon and red at dusk?"))
	p.expectNothing(offered("/compact " + related))

	p.Write(".ralph-flow/config.yaml", "memory: off")
	p.expectNothing(offered(related))

	p.Write(".ralph-flow/config.yaml", "")
	c, _ = p.begin()
	p.expectNothing(offered(related))
}

func TestAPromptDoesNotWaitForAnIndexThatIsBusy(t *testing.T) {
	p := newProject(t, "steps: [{id: a, do: Work.}]", "")
	p.Run("ralphflow", "memory", "add", "The invoice exporter rounds currency amounts half to even.")
	lock := flock.New(filepath.Join(p.Dir, ".git", "ralphflow", "memory", "lock"))
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	// A hook that is still waiting by then gets the note.
	defer time.AfterFunc(15*time.Second, func() { _ = lock.Close() }).Stop()
	defer lock.Close()
	offered := p.open("first").hook("UserPromptSubmit", object{"prompt": "audit the invoice exporter's currency amounts for injection vulnerabilities"})
	if strings.Contains(offered, "half to even") {
		t.Errorf("the hook waited for the index:\n%s", offered)
	}
}
