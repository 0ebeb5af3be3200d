// Package toolchain knows how projects of the common ecosystems are tested. It
// reads files and runs nothing.
package toolchain

import (
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/proc"
)

// DetectTest returns the shell command that runs the tests of the project at
// root, or "" if nothing there suggests one.
func DetectTest(root string, hasProgram func(name string) bool) string {
	p := project{root, hasProgram}
	hasGo, hasNode := p.has("go.mod", "go.work"), p.has("package.json")
	switch {
	case hasGo && p.contains("**/*.go"):
		return p.goCommand()
	case p.has("Cargo.toml"):
		return p.rustCommand()
	case p.nodeManifest().hasTestScript():
		return p.nodeCommand()
	case p.declaresPython():
		return p.pythonCommand()
	case justRecipe().MatchString(p.read("{justfile,Justfile,JUSTFILE,.justfile}")) && hasProgram("just"):
		return "just test"
	case makeTarget().MatchString(p.read("{GNUmakefile,makefile,Makefile}")):
		return "make test"

	// A manifest that has said nothing of tests may be there only for a linter
	// or a site generator, so from here on the test files speak first.
	case hasNode && p.contains(nodeTests...):
		return nodeBuiltin
	case p.contains(pythonTests...):
		return p.pythonCommand()
	case hasGo:
		return p.goCommand()
	case p.has("pyproject.toml"):
		return p.pythonCommand()
	case hasNode:
		return nodeBuiltin
	case p.has(pythonManifests...) || len(p.glob("{*.py,src/*.py,*/__init__.py}")) > 0:
		return p.pythonCommand()
	}
	return ""
}

var (
	// Neither takes `test := value` for a target.
	justRecipe = lazy.Regexp(`(?m)^(?:@?test(?:[ \t][^:\n]*)?:(?:[^=]|$)|alias test\s*:=)`)
	makeTarget = lazy.Regexp(`(?m)^(?:[^\s:=#]+ +)*test(?: +[^\s:=#]+)*[ \t]*::?(?:[^:=]|$)`)

	goComment = lazy.Regexp(`//.*`)
	goUse     = lazy.Regexp(`(?m)^\s*use\s*(?:\(([^)]*)\)|(\S.*))`)
)

// goCommand names each module of a workspace, because ./... stays inside one.
func (p project) goCommand() string {
	var patterns []string
	for _, use := range goUse().FindAllStringSubmatch(goComment().ReplaceAllString(p.read("go.work"), ""), -1) {
		for line := range strings.Lines(use[1] + use[2]) {
			if dir := strings.Trim(line, " \t\r\n\"`"); filepath.IsLocal(dir) {
				patterns = append(patterns, "./"+path.Join(dir, "..."))
			}
		}
	}
	if len(patterns) == 0 {
		return "go test ./..."
	}
	return "go test " + proc.CommandLine(patterns...)
}

var cargoWorkspace = lazy.Regexp(`(?m)^\s*\[workspace[.\]]`)

func (p project) rustCommand() string {
	if cargoWorkspace().MatchString(p.read("Cargo.toml")) {
		return "cargo test --workspace"
	}
	return "cargo test"
}

const nodeBuiltin = "node --test"

type nodeManifest struct {
	Scripts        struct{ Test string }
	PackageManager string
}

func (p project) nodeManifest() nodeManifest {
	var manifest nodeManifest
	// A manifest that is missing or broken has no script to offer.
	_ = json.Unmarshal([]byte(p.read("package.json")), &manifest)
	return manifest
}

func (m nodeManifest) hasTestScript() bool {
	return strings.TrimSpace(m.Scripts.Test) != "" && !strings.Contains(m.Scripts.Test, "no test specified")
}

type nodeManager struct {
	name, command string
	lockfiles     []string
}

var nodeManagers = []nodeManager{
	{"pnpm", "pnpm test", []string{"pnpm-lock.yaml"}},
	{"yarn", "yarn test", []string{"yarn.lock"}},
	// `bun test` is Bun's own runner, not the script.
	{"bun", "bun run test", []string{"bun.lock", "bun.lockb"}},
}

func (p project) nodeCommand() string {
	declared, _, _ := strings.Cut(p.nodeManifest().PackageManager, "@")
	i := slices.IndexFunc(nodeManagers, func(m nodeManager) bool { return p.has(m.lockfiles...) || m.name == declared })
	// npm can run the script of a project whose own manager is not installed.
	if i < 0 || !p.hasProgram(nodeManagers[i].name) && p.hasProgram("npm") {
		return "npm test"
	}
	return nodeManagers[i].command
}
