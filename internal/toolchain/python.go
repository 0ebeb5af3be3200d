package toolchain

import (
	"strings"

	"github.com/ralphflow/ralphflow/internal/lazy"
)

var (
	pythonManifests = []string{"pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "requirements.txt", "Pipfile"}
	pythonPackage   = lazy.Regexp(`(?m)^\s*\[(?:project|build-system|tool\.poetry|tool\.pytest)[.\]]`)
	importsPytest   = lazy.Regexp(`(?m)^(?:import|from) pytest\b`)
)

// declaresPython tells a Python project from one that has Python tools.
func (p project) declaresPython() bool {
	return p.has("setup.py", "pytest.ini") ||
		pythonPackage().MatchString(p.read("pyproject.toml")) ||
		p.has(pythonManifests...) && p.contains(pythonTests...)
}

// pythonCommand runs the runner as a module, which makes the root importable.
func (p project) pythonCommand() string {
	python, hasPytest := p.interpreter()
	if hasPytest || p.mentionsPytest() {
		return python + " -m pytest"
	}
	return p.unittestCommand(python + " -m unittest discover")
}

// interpreter returns the project's Python, and whether pytest is installed
// for it: one on the PATH is of no use inside a virtual environment.
func (p project) interpreter() (python string, hasPytest bool) {
	manifest := p.read("pyproject.toml")
	switch {
	case (p.has("uv.lock") || strings.Contains(manifest, "[tool.uv")) && p.hasProgram("uv"):
		return "uv run python", p.has(".venv/bin/pytest")
	case (p.has("poetry.lock") || strings.Contains(manifest, "[tool.poetry")) && p.hasProgram("poetry"):
		return "poetry run python", p.has(".venv/bin/pytest")
	case p.has(".venv/bin/python"):
		return ".venv/bin/python", p.has(".venv/bin/pytest")
	case p.has("venv/bin/python"):
		return "venv/bin/python", p.has("venv/bin/pytest")
	case !p.hasProgram("python3") && p.hasProgram("python"):
		return "python", p.hasProgram("pytest")
	}
	return "python3", p.hasProgram("pytest")
}

func (p project) mentionsPytest() bool {
	return p.has("pytest.ini", ".pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py", "test/conftest.py") ||
		strings.Contains(p.read("{pyproject.toml,setup.py,setup.cfg,tox.ini,Pipfile,*requirements*.txt,requirements/*.txt}"), "pytest") ||
		importsPytest().MatchString(p.read("{test_*.py,*_test.py,tests/*.py,test/*.py}"))
}

// unittestCommand points discovery at a test folder that has no __init__.py,
// which it would otherwise walk past and report success.
func (p project) unittestCommand(discover string) string {
	testsInRoot := len(p.glob("test*.py")) > 0
	for _, dir := range []string{"tests", "test"} {
		if !p.has(dir) || p.has(dir+"/__init__.py") {
			continue
		}
		if !testsInRoot {
			return discover + " -s " + dir
		}
		if len(p.glob(dir+"/test*.py")) > 0 {
			return discover + " && " + discover + " -s " + dir
		}
	}
	if p.contains(pythonTests...) {
		return discover
	}
	// The command is fixed when a run starts, before the first test has a home.
	return discover + " $(test -d tests && echo tests)"
}
