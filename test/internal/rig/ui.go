package rig

import (
	"bufio"
	"os"
	"strings"
)

// UI starts `ralphflow ui` for the rest of the test, and returns the URL that it printed.
func (p *Project) UI() (url string, process *os.Process) {
	p.Helper()
	server := p.Command("ralphflow", "ui", "--no-open")
	out, err := server.StdoutPipe()
	if err == nil {
		err = server.Start()
	}
	if err == nil {
		p.Cleanup(func() {
			_ = server.Process.Kill() // The test may have ended it.
			_ = server.Wait()
		})
		url, err = bufio.NewReader(out).ReadString('\n')
	}
	if err != nil {
		p.Fatalf("ralphflow ui printed no URL: %v", err)
	}
	return strings.TrimSpace(url), server.Process
}
