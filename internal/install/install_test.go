//go:build unix

package install

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/adrg/frontmatter"
	"gopkg.in/yaml.v3"
)

// files maps names to texts. A folder ends in a slash, and a link's text is "-> TARGET".
type files = map[string]string

type project struct {
	*testing.T
	root      string
	workflows []Workflow
	variables []string
}

func newProject(t *testing.T, content files) *project {
	p := &project{T: t, root: t.TempDir(), workflows: []Workflow{{"tdd", "Test first"}}}
	p.write(content)
	return p
}

func (p *project) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) write(content files) {
	for name, text := range content {
		path := p.root + "/" + name
		p.check(os.MkdirAll(filepath.Dir(path), 0o777))
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			p.check(os.Symlink(target, path))
		} else if !strings.HasSuffix(name, "/") {
			p.check(os.WriteFile(path, []byte(text), 0o666))
		}
	}
}

func (p *project) read() files {
	content := files{}
	p.check(filepath.WalkDir(p.root, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, p.root+"/")
		if target, notLink := os.Readlink(path); notLink == nil {
			content[name] = "-> " + target
		} else if data, notFile := os.ReadFile(path); notFile == nil {
			content[name] = string(data)
		} else if entry.IsDir() {
			content[name+"/"] = ""
		}
		return err
	}))
	return content
}

func (p *project) prepare(host string, remove bool) (*Plan, error) {
	return Prepare(Request{Root: p.root, Host: host, Remove: remove, Workflows: p.workflows, Variables: p.variables})
}

// apply returns the notes, having checked that doing it again would change nothing.
func (p *project) apply(host string, remove bool) string {
	p.Helper()
	plan, err := p.prepare(host, remove)
	p.check(err)
	p.check(plan.Apply(func(Change) {}))
	again, err := p.prepare(host, remove)
	if p.check(err); len(again.Changes) > 0 {
		p.Fatalf("a second time changes %v", again.Changes)
	}
	return strings.Join(plan.Notes, "\n")
}

func (p *project) install(host string) string { p.Helper(); return p.apply(host, false) }
func (p *project) remove(host string) string  { p.Helper(); return p.apply(host, true) }

func (p *project) expect(want files) {
	p.Helper()
	got := p.read()
	for _, name := range slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want))) {
		_, had := want[name]
		if text, has := got[name]; has != had || text != want[name] {
			p.Fatalf("%s (there: %t) is\n%q, not\n%q", name, has, text, want[name])
		}
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

var lived = files{
	".mcp.json":             `{"mcpServers":{"db":{"command":"db"}}}`,
	".claude/settings.json": "{\n\t\"permissions\": {\"allow\": [], \"deny\": []},\n\t\"hooks\": {\n\t\t\"Stop\": [\n\t\t\t{\"hooks\": [{\"type\": \"command\", \"command\": \"say done\"}]}\n\t\t]\n\t}\n}\n",
	".codex/config.toml":    "# mine\nnote = '''\n[mcp_servers.ralphflow]\n'''\n\n[mcp_servers.db] # the database\ncommand = \"db\"\n# the end\n",
	".codex/hooks.json":     "{\n}\n",
	"opencode.jsonc":        "// mine\n{\n    \"mcp\": {\n        // none yet\n    },\n    \"theme\": \"dark\", // at night\n} // the end\n",
	"AGENTS.md":             "# Rules\n\nBe brief.\n",
	"CLAUDE.md":             "Be kind.\n\n\n",
}

func saved(how func(string) string) files {
	content := files{}
	for name, text := range lived {
		content[name] = how(text)
	}
	return content
}

func TestRemovalRestoresEveryByte(t *testing.T) {
	linked := files{"CLAUDE.md": "-> AGENTS.md", ".claude": "-> dotfiles/claude", "dotfiles/claude/": "", "AGENTS.md": "-> dotfiles/rules", "dotfiles/rules": "", ".mcp.json": "-> dotfiles/mcp", "dotfiles/mcp": "{}"}
	for name, content := range map[string]files{
		"nothing": nil, "empty folders": {".claude/commands/": "", ".codex/": ""}, "settings": lived, "links": linked,
		"CRLF and BOM":     saved(func(text string) string { return bom + strings.ReplaceAll(text, "\n", "\r\n") }),
		"no final newline": saved(strings.TrimSpace),
		"empty files":      saved(func(string) string { return "" }),
		"blank files":      saved(func(string) string { return " \n" }),
		"the same by hand": {
			".mcp.json":             `{"mcpServers": {"ralphflow": {"command": "ralphflow", "args": ["mcp"]}}}`,
			".claude/settings.json": `{"permissions": {"allow": ["mcp__ralphflow"]}, "env": {"CLAUDE_CODE_STOP_HOOK_BLOCK_CAP": "10000"}}`,
			".codex/config.toml":    "[mcp_servers.ralphflow]\ncommand = \"ralphflow\"\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, content)
			before := p.read()
			for _, host := range Hosts() {
				p.remove(host)
				p.expect(before)
			}
			for _, host := range Hosts() {
				p.install(host)
			}
			for name, text := range p.read() {
				if old := before[name]; strings.HasPrefix(old, bom) && (!strings.HasPrefix(text, bom) || strings.Contains(old, "\r") && strings.Count(text, "\n") != strings.Count(text, "\r\n")) {
					t.Errorf("%s is now %q", name, text)
				}
			}
			for _, host := range Hosts() {
				p.remove(host)
			}
			p.expect(before)
		})
	}
}

func TestSettingsAreAddedInTheFilesOwnStyle(t *testing.T) {
	p := newProject(t, lived)
	p.check(os.Chmod(p.root+"/.mcp.json", 0o600))
	p.install("claude")
	p.install("opencode")
	got := p.read()
	contains(t, got[".mcp.json"], `{"db":{"command":"db"}, "ralphflow": {"command":"ralphflow","args":["mcp"]}}}`)
	contains(t, got[".claude/settings.json"], `{"allow": ["mcp__ralphflow"], "deny": []}`, "\"say done\"}]},\n\t\t\t{\n\t\t\t\t\"hooks\": [", `"timeout": 600`)
	contains(t, got["opencode.jsonc"], "        // none yet\n        \"ralphflow\": {\n            \"type\": \"local\",")
	if info, err := os.Stat(p.root + "/.mcp.json"); err != nil || info.Mode() != 0o600 || got["opencode.json"] != "" {
		t.Errorf("mode %v, and an opencode.json of %q", info.Mode(), got["opencode.json"])
	}
}

func TestWhatCannotBeReadIsRefusedByName(t *testing.T) {
	for _, c := range []struct{ host, name, text, want string }{
		{"claude", ".claude/settings.json", "{\n\"a\" 1}", "line 2"},
		{"claude", ".claude/settings.json", `{"hooks": {"Stop": {}}}`, `"Stop" must be a list`},
		{"claude", ".claude/ralphflow.json", `{"v": 2}`, "Restore it"},
		{"claude", ".mcp.json", `[]`, "must hold a JSON object"},
		{"claude", ".mcp.json", "-> gone", "leads nowhere"},
		{"claude", ".mcp.json/", "", "not a file"},
		{"claude", ".mcp.json", strings.Repeat(" ", largestFile+1), "too large"},
		{"claude", ".claude", "text", "where a folder is needed"},
		{"claude", "CLAUDE.md", "\xff\xfea\x00", "not UTF-8"},
		{"codex", ".codex/config.toml", "a = 1\nb = \n", "line 2"},
		{"codex", ".codex/config.toml", `mcp_servers = {db = {command = "db"}}`, "as a table"},
		{"opencode", "AGENTS.md", beginMark + "\nmine\n", "or neither"},
		{"opencode", "AGENTS.md", instructions + "mine\n" + instructions, "or neither"},
	} {
		_, err := newProject(t, files{c.name: c.text}).prepare(c.host, false)
		contains(t, fmt.Sprint(err), strings.TrimSuffix(c.name, "/"), c.want)
	}
}

func TestTheUsersOwnFilesAndValuesStay(t *testing.T) {
	p := newProject(t, files{
		".claude/commands/ralphflow-start.md": "mine", ".claude/commands/ralphflow-other.md": "mine",
		".claude/settings.json":                 `{"env": {"CLAUDE_CODE_STOP_HOOK_BLOCK_CAP": "20"}}`,
		".codex/skills/ralphflow-list/SKILL.md": "mine", ".opencode/plugins/ralphflow.js": "mine",
	})
	before := p.read()
	contains(t, p.install("claude"), "own .claude/commands/ralphflow-start.md", `own "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP"`)
	contains(t, p.install("codex")+p.install("opencode"), "own .codex/skills/ralphflow-list/SKILL.md", "own .opencode/plugins/ralphflow.js")
	if got := p.read(); got[".codex/skills/ralphflow-list/agents/openai.yaml"] != "" || !strings.Contains(got[".claude/settings.json"], `"20"`) {
		t.Errorf("got %q", got)
	}
	for _, host := range Hosts() {
		p.remove(host)
	}
	p.expect(before)
}

func (p *project) edit(name, old, replacement string) {
	p.Helper()
	text := p.read()[name]
	contains(p.T, text, old)
	p.write(files{name: strings.Replace(text, old, replacement, 1)})
}

func TestLaterEditsOutliveAnUpdateAndARemoval(t *testing.T) {
	p := newProject(t, nil)
	p.install("claude")
	p.install("codex")
	p.edit(".mcp.json", `"command"`, `"env": {"A": "b"}, "command"`)
	p.edit(".claude/settings.json", `"timeout": 600`, `"timeout": 600}, {"type": "command", "command": "say done"`)
	p.edit(".codex/config.toml", `"CC",`, `"CC", "DATABASE_URL",`)
	p.edit(".codex/config.toml", "\n]\n", "\n]\n\n# mine\n[tui]\na = 1\n\n[mcp_servers.ralphflow.env]\nA = \"\"\"\nb\"\"\" # c\n")
	p.edit("AGENTS.md", endMark+"\n", "stale\n"+endMark+"\nmine\n")
	p.variables = []string{"LAB_KEY", `no"name`}
	p.install("claude")
	p.install("codex")
	got := p.read()
	contains(t, got[".codex/config.toml"], `"DATABASE_URL"`, `"LAB_KEY"`)
	if strings.Count(got[".claude/settings.json"], "ralphflow hook") != 6 || got["AGENTS.md"] != instructions+"mine\n" {
		t.Errorf("got %s%s", got[".claude/settings.json"], got["AGENTS.md"])
	}
	contains(t, p.remove("claude")+p.remove("codex"), `"ralphflow" in .mcp.json, which you have changed`)
	got = p.read()
	contains(t, got[".claude/settings.json"], "say done")
	if strings.Contains(got[".claude/settings.json"], "ralphflow") || got[".codex/config.toml"] != "\n# mine\n[tui]\na = 1\n" || got["AGENTS.md"] != "mine\n" {
		t.Errorf("got %q", got)
	}
}

func TestAHookWrittenByHandIsNotDoubled(t *testing.T) {
	const ours = `{"type": "command", "command": "ralphflow hook claude"}`
	p := newProject(t, files{".claude/settings.json": `{"hooks": {"Stop": [{"hooks": [` + ours + `]}, 1, {"hooks": "odd"}, {"hooks": [` + ours + `, ` + ours + `]}]}}`})
	p.install("claude")
	contains(t, p.read()[".claude/settings.json"], `1, {"hooks": "odd"}, {"hooks":[{"type":"command","command":"ralphflow hook claude","timeout":600}]}]`)
	if n := strings.Count(p.read()[".claude/settings.json"], "ralphflow hook"); n != 6 {
		t.Errorf("%d hooks for 6 events", n)
	}
}

func TestAHookThatTheUserHasAdaptedIsNotDoubled(t *testing.T) {
	for _, command := range []string{"ralphflow hook claude --wait 1m", "/opt/bin/ralphflow hook claude"} {
		p := newProject(t, files{".claude/settings.json": `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "` + command + `"}]}]}}`})
		before := p.read()
		contains(t, p.install("claude"), "Kept your own Stop hook")
		if text := p.read()[".claude/settings.json"]; strings.Count(text, "hook claude") != 6 {
			t.Errorf("six events should have one hook each:\n%s", text)
		}
		contains(t, p.remove("claude"), "Kept your own Stop hook")
		p.expect(before)
	}
}

func TestAnInterruptedApplyIsFinishedByTheNext(t *testing.T) {
	for _, done := range []int{1, 2, 3, 8} {
		p := newProject(t, lived)
		before := p.read()
		for _, remove := range []bool{false, true} {
			plan, err := p.prepare("claude", remove)
			p.check(err)
			p.check((&Plan{Changes: plan.Changes[:done]}).Apply(func(Change) {}))
			p.apply("claude", remove)
		}
		p.expect(before)
	}
}

func TestTheBlockGoesWhereEachHostReadsAndHidesNothing(t *testing.T) {
	for _, c := range []struct{ has, steps, want string }{
		{"", "claude", "AGENTS.md"},
		{"AGENTS.md", "claude", "AGENTS.md"},
		{"AGENTS.md CLAUDE.md", "claude", "CLAUDE.md"},
		{".claude/CLAUDE.md", "claude", ".claude/CLAUDE.md"},
		{"CLAUDE.md", "opencode", "CLAUDE.md"},
		{"AGENTS.override.md", "codex", "AGENTS.override.md"},
		{"CLAUDE.md", "claude codex", "AGENTS.md CLAUDE.md"},
		{"", "codex opencode -codex", "AGENTS.md"},
		{"CLAUDE.md", "opencode codex -codex", "CLAUDE.md"},
	} {
		p := newProject(t, nil)
		for name := range strings.FieldsSeq(c.has) {
			p.write(files{name: "mine\n"})
		}
		for step := range strings.FieldsSeq(c.steps) {
			p.apply(strings.CutPrefix(step, "-"))
		}
		got := p.read()
		for _, name := range instructionFiles {
			text, exists := got[name]
			wanted := slices.Contains(strings.Fields(c.want), name)
			if strings.Contains(text, instructions) != wanted || exists && text == "" {
				t.Errorf("%v: %s is %q", c, name, text)
			}
		}
	}
}

func TestShortcutsFollowTheWorkflows(t *testing.T) {
	const description = `a: "b" --- #c $1 \ 中文`
	for _, h := range hosts {
		p := newProject(t, nil)
		p.install(h.name)
		before := p.read()
		p.workflows = append(p.workflows, Workflow{"Fix_Bug", ""}, Workflow{"fix-bug", description + "\x1b[0m"},
			Workflow{"Ship v2", "x\n---\nallowed-tools: Bash"}, Workflow{"continue", ""}, Workflow{"!`rm`", ""}, Workflow{"--", ""}, Workflow{strings.Repeat("x", 55), ""})
		notes := p.install(h.name)
		if contains(t, notes, `"Fix_Bug"`, `"continue"`, "rm"); strings.Count(notes, "no shortcut") != 5 {
			t.Errorf("notes: %s", notes)
		}
		for name, want := range map[string][2]string{"fix-bug": {description, `"fix-bug"`}, "ship-v2": {"x --- allowed-tools: Bash", `"Ship v2"`}} {
			text := p.read()[h.commandFolder+"/"+h.commandFiles(command{name: name})[0].name]
			var header struct{ Description string }
			body, err := frontmatter.MustParse(strings.NewReader(text), &header, frontmatter.NewFormat("---", "---", yaml.Unmarshal))
			if contains(t, string(body), want[1]); err != nil || header.Description != want[0] || strings.Count(text, "---") != 2 {
				t.Errorf("%v, %q from %s", err, header.Description, text)
			}
		}
		p.workflows = p.workflows[:1]
		p.install(h.name)
		p.expect(before)
	}
}
