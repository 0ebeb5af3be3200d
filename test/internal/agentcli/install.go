// Package agentcli runs the real Codex CLI, Claude Code and OpenCode against
// `ralphflow serve`, where they can reach nothing but loopback. It needs Linux.
package agentcli

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

//go:embed package.json
var manifest []byte

// programs are paths under node_modules. Install scripts would link the native
// ones, but they are not run: they would have the network.
var programs = map[string]string{
	"codex":    "@openai/codex/bin/codex.js",
	"claude":   "@anthropic-ai/claude-code-linux-ARCH/claude",
	"opencode": "opencode-linux-ARCH/bin/opencode",
}

func programPath(installed, name string) string {
	arch := strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	return filepath.Join(installed, "node_modules", strings.Replace(programs[name], "ARCH", arch, 1))
}

// install returns the folder that holds the pinned versions, and fills it the first time.
func install() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "ralphflow-ci", fmt.Sprintf("agents-%.6x", sha256.Sum256(manifest)))
	if complete(dir) == nil {
		return dir, nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return "", err
	}
	// Renamed when whole, so that an interrupted install is never used.
	staging, err := os.MkdirTemp(filepath.Dir(dir), "installing-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	if err := os.WriteFile(filepath.Join(staging, "package.json"), manifest, 0o666); err != nil {
		return "", err
	}
	npm := exec.Command("npm", "install", "--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund")
	npm.Dir = staging
	out, err := npm.CombinedOutput()
	if err == nil {
		err = complete(staging) // npm lets an optional package fail.
	}
	if err != nil {
		return "", fmt.Errorf("npm install: %w\n%s", err, out)
	}
	if err := os.Rename(staging, dir); err != nil && complete(dir) != nil {
		return "", err
	}
	return dir, nil
}

func complete(dir string) error {
	for name := range programs {
		if _, err := os.Stat(programPath(dir, name)); err != nil {
			return err
		}
	}
	return nil
}
