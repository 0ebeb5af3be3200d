//go:build unix

package host

import "testing"

func TestAHostedRunNotifiesAndKeepsATranscript(t *testing.T) {
	p := newProject(t, "manual_step: [write]\nsteps: [{id: write, do: Write a.txt.}]", "")
	p.Write(".ralph-flow/config.yaml", `notify: [{command: 'touch .git/told-$RALPHFLOW_EVENT'}]`)
	c, _ := p.begin()
	c.stop("I wrote it.\n" + done)
	p.awaitFile(".git/told-gate")
	p.expect(p.Run("ralphflow", "logs", "--transcript"), "┌ agent (host)", "│   Write a.txt.", "│   I wrote it.")
	p.Run("ralphflow", "cancel")
	p.awaitFile(".git/told-end")
}
