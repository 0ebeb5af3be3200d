package workflow

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/adrg/frontmatter"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ralphflow/ralphflow/internal/runnername"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

// AutoAgent asks for a step's agent to be chosen when the run starts.
const AutoAgent = "auto"

const (
	maxAgentSize = 64 << 10
	headerHint   = "begin the file with three lines: `---`, `description: What it is for` and `---`"
)

// Agent is a set of instructions, and who follows them with which tools.
type Agent struct {
	// Description says in a line what it is for.
	Description string `json:"description"`
	// Runner and Model give way to those that a workflow names.
	Runner string `json:"runner,omitempty"`
	Model  string `json:"model,omitempty"`
	// Tools are the only ones that it may use, by the built-in agent's names. Empty is all.
	Tools []string `json:"tools,omitempty"`
	// Keywords are words and phrases of the tasks that it suits.
	Keywords []string `json:"keywords,omitempty"`
	// Instructions are the text after the file's frontmatter, and never empty.
	Instructions string `json:"instructions"`
}

var (
	toolNames = []string{"shell", "read_file", "search", "write_file", "edit_file"}
	// toolsElsewhere has what the agent CLIs call them.
	toolsElsewhere = map[string]string{
		"bash": "shell", "read": "read_file", "grep": "search", "glob": "search", "write": "write_file", "edit": "edit_file",
	}
	agentSchema = yamlfile.Schema{
		Place: "in an agent",
		Keys:  []string{"description", "runner", "model", "tools", "keywords"},
		Advice: map[string]string{
			"name":          "an agent is named by its file; remove this line",
			"instructions":  "the instructions are the text after the closing `---`",
			"prompt":        "the instructions are the text after the closing `---`",
			"system_prompt": "the instructions are the text after the closing `---`",
		},
	}
)

// parseAgent reads Markdown with YAML frontmatter. The error is Diagnostics.
func parseAgent(file string, src []byte) (Agent, error) {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), src) // What does not decode is refused below.
	text = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)))
	mistake := func(offset int, message, hint string) (Agent, error) {
		return Agent{}, Diagnostics{{File: file, Line: bytes.Count(text[:offset], []byte("\n")) + 1, Column: 1, Message: message, Hint: hint}}
	}
	if len(src) > maxAgentSize {
		return mistake(0, "the file is larger than 64 KiB", "all of it goes into every request: move details to files that the instructions name")
	}
	if at := bytes.IndexFunc(text, func(r rune) bool { return r == 0 || r == utf8.RuneError }); at >= 0 {
		return mistake(at, "the file is not UTF-8 text", "save it with the UTF-8 encoding")
	}
	// The header is read with the lines before it, so that its mistakes have the file's line numbers.
	body, err := frontmatter.MustParse(bytes.NewReader(text), nil, frontmatter.NewFormat("---", "---", func([]byte, any) error { return nil }))
	if err != nil && bytes.HasPrefix(bytes.TrimSpace(text), []byte("---")) {
		return mistake(0, "the frontmatter is never closed", "put `---` on a line of its own, before the keys and after them")
	} else if err != nil {
		return mistake(0, "the file has no frontmatter", headerHint)
	}
	closing := bytes.LastIndex(text[:len(text)-len(body)], []byte("---"))
	if text[closing-1] != '\n' {
		return mistake(closing, "this indented `---` ends the frontmatter", "remove it, or if the frontmatter ends here, the spaces before it")
	}
	f, err := yamlfile.Parse(file, text[:closing])
	if err != nil {
		return Agent{}, diagnosticsOf(err)
	}
	agent := readAgent(f.Root().Object(agentSchema))
	if err := f.Err(); err != nil {
		return Agent{}, diagnosticsOf(err)
	}
	if agent.Instructions = strings.TrimSpace(string(body)); agent.Instructions == "" {
		return mistake(closing, "the agent has no instructions", "write them after this line")
	}
	return agent, nil
}

func readAgent(o yamlfile.Object) Agent {
	agent := Agent{
		Description: o.Get("description").Word(), Runner: runnername.Read(o.Get("runner"), false), Model: readModel(o.Get("model")),
		Tools: readTools(o),
	}
	if o.Get("description").Blank() {
		o.Get("description").Fail("the agent has no description", "say in a line what it is for, as in `description: Writes database migrations`")
	}
	for _, item := range o.Get("keywords").Items() {
		agent.Keywords = append(agent.Keywords, splitAtCommas(item)...)
	}
	return agent
}

func readTools(o yamlfile.Object) (tools []string) {
	for _, item := range o.Get("tools").Items() {
		for _, name := range splitAtCommas(item) {
			message := "there is no tool " + yamlfile.Quote(name)
			if ours, known := toolsElsewhere[strings.ToLower(name)]; known {
				item.Fail(message, fmt.Sprintf("write %s, whichever runner works; the tools are: %s", ours, strings.Join(toolNames, ", ")))
			} else if !slices.Contains(toolNames, name) {
				item.FailUnknown(message, name, "the tools are", toolNames)
			}
			tools = append(tools, name)
		}
	}
	if len(tools) == 0 && !o.Key("tools").Absent() {
		o.Key("tools").Fail("tools is empty", "list some of "+strings.Join(toolNames, ", ")+", or leave tools out for all")
	}
	return tools
}

func splitAtCommas(v yamlfile.Value) (names []string) {
	for name := range strings.FieldsFuncSeq(v.Text(), func(r rune) bool { return strings.ContainsRune(",，、", r) }) {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}
