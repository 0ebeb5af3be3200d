package install

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

const (
	// There is no closing mark, since a program that adds a table would put it before that.
	serverMark  = "# Added by ralphflow init. Names that you add to env_vars are kept."
	serverTable = serverMark + `
[mcp_servers.ralphflow]
command = "ralphflow"
args = ["mcp"]
default_tools_approval_mode = "approve"
env_vars = [%s
]
`
)

// editCodexConfig adds the server's table, or takes it away.
func (j *job) editCodexConfig(name string, variables []string) error {
	f, err := j.open(name)
	if err != nil {
		return err
	}
	server, err := codexServer(f.text)
	if err != nil {
		return fmt.Errorf("%s is not valid TOML: %w. Mend it", name, err)
	}
	spans := serverSpans(f.text)
	switch {
	case server == nil && !j.Remove:
		f.appendBlock(fmt.Sprintf(serverTable, nameLines(variables)))
	case server == nil:
	case len(spans) == 0 || !strings.HasPrefix(f.text[spans[0].start:], serverMark):
		j.note("Kept your own [mcp_servers.ralphflow] in %s", name)
	case j.Remove:
		for _, s := range slices.Backward(spans) {
			f.cutBlock(s.start, s.end)
		}
	default:
		passed, _ := server["env_vars"].([]any)
		missing := slices.DeleteFunc(variables, func(name string) bool { return slices.Contains(passed, any(name)) })
		if list := regexp.MustCompile(`(?m)^\s*env_vars\s*=\s*\[`).FindStringIndex(f.text[spans[0].start:spans[0].end]); list != nil {
			at := spans[0].start + list[1]
			f.text = f.text[:at] + f.lines(nameLines(missing)) + f.text[at:]
		}
	}
	if _, err := codexServer(f.text); err != nil {
		return fmt.Errorf("%s cannot take the table [mcp_servers.ralphflow]: %w. Write each server as a table [mcp_servers.NAME]", name, err)
	}
	return nil
}

// codexServer returns the server's settings, or nil.
func codexServer(text string) (map[string]any, error) {
	var config map[string]any
	err := toml.Unmarshal([]byte(text), &config)
	if mistake, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := mistake.Position()
		err = fmt.Errorf("line %d: %s", line, strings.TrimPrefix(mistake.Error(), "toml: "))
	}
	servers, isTable := config["mcp_servers"].(map[string]any)
	if err == nil && !isTable && config["mcp_servers"] != nil {
		err = errors.New("mcp_servers must be a table")
	}
	server, _ := servers["ralphflow"].(map[string]any)
	return server, err
}

// nameLines starts a line for every few names.
func nameLines(names []string) string {
	var text strings.Builder
	for line := range slices.Chunk(names, 5) {
		text.WriteString("\n ")
		for _, name := range line {
			text.WriteString(" " + strconv.Quote(name) + ",")
		}
	}
	return text.String()
}

type span struct{ start, end int }

// serverSpans finds the lines of the server's table and of those under it, in valid TOML.
func serverSpans(text string) (spans []span) {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	inside := false
	for parser.NextExpression() {
		expression := parser.Expression()
		if expression.Kind == unstable.KeyValue {
			if inside {
				spans[len(spans)-1].end = lineEnd(text, int(expression.Raw.Offset+expression.Raw.Length))
			}
			continue
		}
		var keys []string
		at := 0
		for key := expression.Key(); key.Next(); {
			keys, at = append(keys, string(key.Node().Data)), int(key.Node().Raw.Offset)
		}
		if inside = len(keys) >= 2 && keys[0] == "mcp_servers" && keys[1] == "ralphflow"; inside {
			start := strings.LastIndexByte(text[:at], '\n') + 1
			if before, marked := strings.CutSuffix(trimEOL(text[:start]), serverMark); marked {
				start = len(before)
			}
			spans = append(spans, span{start, lineEnd(text, at)})
		}
	}
	return spans
}

func lineEnd(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(text)
}
