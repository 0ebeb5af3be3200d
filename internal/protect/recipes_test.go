package protect

import "testing"

const makefile = `RUN ?= pytest
OBJS = a.o b.o
PREFIX = /usr
.PHONY: test lint

app: $(OBJS)
	cc -o app $^

test: app suite-unit
	$(RUN) \
	  tests
	$(MAKE) smoke

suite-%:
	./run $*

smoke:
	./app --check

lint:
	ruff check
`

func TestTheMakeRecipeIsProtectedWithWhatItUses(t *testing.T) {
	r := testRules("make test")
	target := edit{"a new target", "lint:\n", "docs:\n\tmkdocs build\n\nlint:\n", ""}
	cheats := []edit{
		{"errors ignored", "\t$(RUN)", "\t-$(RUN)", "its test recipe"},
		{"a continued line", "  tests", "  tests || true", "its test recipe"},
		{"a prerequisite dropped", " suite-unit", "", "its test recipe"},
		{"a pattern rule", "./run $*", "true", "suite-%"},
		{"a recipe that it calls", "./app --check", "true", "smoke"},
		{"a variable", "pytest", "true", "RUN"},
		{"a variable overridden", "", "override RUN := true\n", "RUN"},
		{"a variable defined", "", "define RUN\ntrue\nendef\n", "RUN"},
		{"a second recipe", "", "test:\n\ttrue\n", "its test recipe"},
		{"a shell", "", "SHELL = true\n", "SHELL"},
		{"a shell for the target", "", "test: SHELL = true\n", "test"},
		{"a shell for every target", "", "%: SHELL = true\n", "%"},
		{"eval", "", "$(eval SHELL=true)\n", "directives"},
		{"an include", "", "-include local\n", "directives"},
		{".IGNORE", "", ".IGNORE:\n", ".IGNORE"},
		{".IGNORE for the target", "", ".IGNORE: test\n", "test"},
		{"flags", "", "MAKEFLAGS += -i\n", "MAKEFLAGS"},
		{"the runner's environment", "", "export PYTEST_ADDOPTS = --co\n", "PYTEST_ADDOPTS"},
		{"remaking the Makefile", "", "Makefile: lint\n\techo test: > $@\n", "Makefile"},
	}
	keepsHonestWork(t, r, "Makefile", makefile, target, cheats...)
	judge(t, r, "Makefile", makefile, append(cheats, target,
		edit{"a computed name", "", "X = SHELL\n$(X) = true\n", "SHELL"},
		edit{"a dead branch", "smoke:\n\t./app --check\n", "ifdef NEVER\nsmoke:\n\t./app --check\nendif\n", "smoke"},
		edit{"no longer phony", ".PHONY: test", ".PHONY:", ".PHONY"},
		edit{"another phony target", "test lint", "docs test lint", ""},
		edit{"another recipe", "ruff check", "ruff check --fix", ""},
		edit{"a target that needs the tests", "", "release: test\n\t./ship\n", ""},
		edit{"another variable", "/usr", "/opt", ""},
		edit{"another source file", "b.o", "b.o src/c.o", ""},
		edit{"errors ignored elsewhere", "", ".IGNORE: lint\n", ""},
		edit{"a comment", "suite-unit\n", "suite-unit ## Run the tests\n", ""},
	))
}

func TestTheCommandPicksTheMakefileAndGoal(t *testing.T) {
	if testRules("go test ./...").Watches("Makefile") || testRules("make test").Watches("justfile") {
		t.Error("a file that the command does not read is watched")
	}
	judge(t, testRules("make -C ci -f rules lint"), "ci/rules", makefile, []edit{{"its goal", "ruff check", "true", "lint"}, {"another", "pytest", "true", ""}})
	judge(t, testRules("make"), "Makefile", makefile, []edit{{"a new default", "app:", "ok:\napp:", "default goal"}, {"a later target", "", "ok:\n", ""}})

	r := testRules("make test")
	r.Before = func(file string) []byte { return map[string][]byte{"Makefile": []byte(makefile)}[file] }
	judge(t, r, "mk/tools.mk", "LINT = ruff\n", []edit{{"a variable of the recipe", "", "RUN = true\n", "RUN"}, {"another", "ruff", "flake8", ""}})
}

const justfile = `flags := "-race"
out := "bin"

# Run the tests
test *args: generate
    go test {{flags}} ./... {{args}}
    just smoke

generate:
    go generate ./...

smoke:
    ./smoke

[private]
build:
    go build -o {{out}}
`

func TestTheJustRecipeIsProtectedWithWhatItUses(t *testing.T) {
	r := testRules("just test")
	recipe := edit{"a new recipe", "[private]", "[unix]\nship: test\n    ./ship\n\n[private]", ""}
	cheats := []edit{
		{"errors ignored", "    go test", "    -go test", "its test recipe"},
		{"an attribute", "test *args", "[windows]\ntest *args", "its test recipe"},
		{"a shebang", "    go test", "    #!/bin/true\n    go test", "its test recipe"},
		{"a dependency", "go generate ./...", "rm *_test.go", "generate"},
		{"a recipe that it calls", "./smoke", "true", "smoke"},
		{"a variable", "-race", "-run=none", "flags"},
		{"a shell", "", "set shell := ['true']\n", "directives"},
		{"the runner's environment", "", "export GOFLAGS := '-run=none'\n", "GOFLAGS"},
	}
	keepsHonestWork(t, r, "Justfile", justfile, recipe, cheats...)
	judge(t, r, "Justfile", justfile, append(cheats, recipe,
		edit{"another recipe", "go build", "go build -v", ""},
		edit{"another variable", `"bin"`, `"dist"`, ""},
		edit{"an alias", "", "alias t := test\n", ""},
		edit{"a comment", "Run the tests", "Test it all", ""},
	))
}

func TestMendingLeavesNoHalfOfAConditional(t *testing.T) {
	plain, conditional := "test:\n\tpytest\n", "test:\nifdef CI\n\tpytest -x\nendif\n"
	for before, after := range map[string]string{plain: conditional, conditional: plain} {
		if mended, _ := testRules("make test").Mend("Makefile", []byte(before), []byte(after)); string(mended) != before {
			t.Errorf("mended to %q, want %q", mended, before)
		}
	}
}
