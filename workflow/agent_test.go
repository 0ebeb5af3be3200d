package workflow

import (
	"strings"
	"testing"
)

const dba = `---
description: Writes migrations
runner: claude
model: opus
tools: read_file, search
keywords: [sql, "schema change，数据库"]
x-owner: data
---

Be careful.

---
Really.
`

func TestAnAgentReadsTheSameHoweverItIsSaved(t *testing.T) {
	want := Agent{
		Description: "Writes migrations", Runner: "claude", Model: "opus", Tools: []string{"read_file", "search"},
		Keywords: []string{"sql", "schema change", "数据库"}, Instructions: "Be careful.\n\n---\nReally.",
	}
	for _, src := range []string{dba, strings.ReplaceAll(dba, "\n", "\r"), string(savedOnWindows([]byte(dba))), "\n" + strings.ReplaceAll(dba, "---\nd", "--- \nd")} {
		got, err := parseAgent("dba.md", []byte(src))
		checkEqual(t, err, nil)
		checkEqual(t, got, want)
	}
}

func TestMistakesInAnAgentHaveTheFilesLine(t *testing.T) {
	for src, want := range map[string]string{
		"":                             "a.md:1:1: the file has no frontmatter",
		"---\ndescription: x\nWork.\n": "a.md:1:1: the frontmatter is never closed",
		"---\n---\nWork.":              "the agent has no description",
		"---\ndescription: x\n---":     "a.md:3:1: the agent has no instructions",
		"\n\n---\ndescription: x\nname: a\n---\nWork.":          "a.md:5:1: unknown key \"name\" in an agent",
		"---\ndescription: Use when: x\n---\nWork.":             "a.md:2:22: YAML takes `: `",
		"---\ndescription: |\n  x\n  ---\nmodel: m\n---\nWork.": "a.md:4:1: this indented `---` ends the frontmatter",
		"---\ndescription: x\ntools: Read, Bash\n---\nWork.":    "write shell, whichever runner works",
		"---\ndescription: x\ntools: [serch]\n---\nWork.":       `did you mean "search"?`,
		"---\ndescription: x\ntools: []\n---\nWork.":            "a.md:3:1: tools is empty",
		"---\ndescription: x\ntools:\n---\nWork.":               "tools is empty",
		"---\ndescription: x\n---\nWork.\nCaf\xe9.":             "a.md:5:1: the file is not UTF-8 text",
		dba + strings.Repeat("x", maxAgentSize):                 "larger than 64 KiB",
	} {
		if _, err := parseAgent("a.md", []byte(src)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80q: got %v, want %s", src, err, want)
		}
	}
}

func TestOnlyAStepWithADoHasAnAgent(t *testing.T) {
	for _, work := range []string{"run: make", "workflow: tdd", "parallel: [{id: b, do: Work}]"} {
		if _, err := Parse("w.yaml", []byte("steps: [{id: a, agent: tester, "+work+"}]")); err == nil || !strings.Contains(err.Error(), "has no agent") {
			t.Errorf("%s: got %v", work, err)
		}
	}
}
