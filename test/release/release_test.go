//go:build e2e && linux && amd64

// These tests install these sources as a user would, outside the checkout.
package release

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/test/internal/offline"
	"github.com/ralphflow/ralphflow/test/internal/rig"
)

func TestMain(m *testing.M) {
	offline.WithConda(func() { rig.Main(m) }, "goreleaser=2.11.2", "actionlint=1.7.12")
}

// builder has Go's caches and a clone of this repository, and nothing else of the machine's.
func builder(t *testing.T) *rig.Project {
	p := rig.NewProject(t, "")
	settings, err := exec.Command("go", "env", "GOMODCACHE", "GOFLAGS").Output()
	checkout, absErr := filepath.Abs("../..")
	if err != nil || absErr != nil {
		t.Fatal(err, absErr)
	}
	modules, flags, _ := strings.Cut(string(settings), "\n")
	p.Env = append(p.Env, "GOMODCACHE="+modules, "GOFLAGS="+strings.TrimSpace(flags), "CGO_ENABLED=0", "ONLY_LINUX_AMD64=1")
	p.Run("sh", "-ec", `tar -c -C "$1" --exclude=./.git --exclude=node_modules --exclude=./dist . | tar -x --no-same-owner -C "$0"
		(cd "$0"; git init -q; git add -A; git commit -qm all)
		git clone -q "file://$0" .`, t.TempDir(), checkout)
	return p
}

// try uses the ralphflow that is in a folder, in a new home.
func try(t *testing.T, folder string) {
	p := rig.NewProject(t, "")
	program := filepath.Join(folder, "ralphflow")
	p.Write("w.yaml", "steps: [{id: a, run: echo hello >greeting, verify: grep -q hello greeting}]")
	for _, args := range [][]string{{"demo"}, {"start", "w.yaml"}} {
		if out := p.Run("env", append([]string{program}, args...)...); !strings.Contains(out, "Completed") {
			t.Errorf("ralphflow %s:\n%s", args, out)
		}
	}
}

func TestTheArchiveAndThePackageInstall(t *testing.T) {
	p, installed := builder(t), t.TempDir()
	p.Run("env", offline.Program("goreleaser"), "release", "--snapshot")
	p.Run("sh", "-ec", `PATH=/usr/bin:/bin; tar -xzf dist/*linux_amd64.tar.gz -C "$0"; dpkg-deb -x dist/*amd64.deb "$0/deb"`, installed)
	for _, file := range []string{
		"ralphflow-cluster", "man/ralphflow-start.1", "completions/_ralphflow", "docs/workflows.md", "deb/usr/bin/ralphflow-cluster",
		"deb/usr/share/man/man1/ralphflow-cluster-worker.1", "deb/usr/share/bash-completion/completions/ralphflow.bash",
	} {
		if _, err := os.Stat(filepath.Join(installed, file)); err != nil {
			t.Error(err)
		}
	}
	p.Run("cmp", installed+"/ralphflow", installed+"/deb/usr/bin/ralphflow")
	try(t, installed)
}

func TestACloneInstalls(t *testing.T) {
	p, installed := builder(t), t.TempDir()
	p.Run("env", "GOBIN="+installed, "go", "install", "./cmd/ralphflow")
	p.Run("rm", "-rf", p.Dir)
	try(t, installed)
}

func TestTheWorkflowsForGitHubActionsAreValid(t *testing.T) {
	page, err := os.ReadFile("../../docs/github-actions.md")
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(page, -1)
	if len(examples) == 0 {
		t.Fatal("there are no examples: ", err)
	}
	p := rig.NewProject(t, "")
	for _, example := range examples {
		p.Write("example.yaml", string(example[1]))
		p.Run("env", offline.Program("actionlint"), "example.yaml")
	}
}
