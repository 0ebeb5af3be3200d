//go:build e2e

package conformance_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	w "github.com/ralphflow/ralphflow/internal/wiretest"
)

// nodeSDK is the last major version that runs on Node 20. It has no dependencies.
const nodeSDK = "openai@6.49.0"

func TestOpenAINodeSDKAssemblesStreams(t *testing.T) {
	dir := t.TempDir()
	install := exec.CommandContext(t.Context(), "npm", "install", "--prefix", dir, "--ignore-scripts", "--no-audit", "--no-fund", nodeSDK)
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	must(t, os.CopyFS(dir, os.DirFS("testdata")))
	for _, client := range []string{w.Chat, w.Responses} {
		eachScene(t, client, func(t *testing.T, s *stage) {
			node := exec.CommandContext(t.Context(), "node", filepath.Join(dir, "assemble.mjs"), s.url+"/v1", client, s.streamBody())
			node.Env = []string{}
			output, err := node.Output()
			if exit, ok := errors.AsType[*exec.ExitError](err); ok {
				err = errors.New(string(exit.Stderr))
			}
			s.judge(t, string(output), err)
		})
	}
}
