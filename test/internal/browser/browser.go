// Package browser opens `ralphflow ui` in headless Chromium, which a script drives through Playwright.
package browser

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/ralphflow/ralphflow/test/internal/offline"
	"github.com/ralphflow/ralphflow/test/internal/rig"
)

//go:embed package.json
var manifest []byte

var packages = offline.Packages{Name: "browser", Manifest: manifest, Files: []string{"playwright-core/index.js"}}

// Main is rig.Main where there is only loopback.
func Main(m *testing.M) {
	if packages.Dir() != "" {
		rig.Main(m)
	} else if err := packages.Rerun(os.Args[1:]...); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// Drive runs a script, which imports page.mjs, against a project's `ralphflow ui`. It returns what the script printed.
func Drive(p *rig.Project, script string, args ...string) string {
	p.Helper()
	chromium, err := exec.LookPath("chromium")
	if err == nil {
		err = packages.CheckIsolation()
	}
	if err != nil {
		p.Fatal(err)
	}
	offline.EndLeftovers(p, p.Env)
	url, server := p.UI()
	node := p.Command("node", append([]string{script}, args...)...)
	node.Dir = ""
	node.Env = append(node.Env, "UI_URL="+url, fmt.Sprint("UI_PID=", server.Pid), "PROJECT="+p.Dir,
		"PACKAGES="+packages.Dir(), "CHROMIUM="+chromium, "CHROMIUM_PATH="+os.Getenv("PATH"))
	out, err := node.CombinedOutput()
	if err != nil {
		p.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}
