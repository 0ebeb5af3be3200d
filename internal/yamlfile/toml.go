package yamlfile

import (
	"errors"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"gopkg.in/yaml.v3"
)

const dottedKeyHint = `TOML splits a bare key at its dots: put a name that has one in quotes, as in "gpt-5.5"`

// ParseTOML is Parse for TOML, whose values are then read like any others.
func ParseTOML(name string, src []byte) (*File, error) {
	f, text, err := newFile(name, src)
	if err != nil {
		return nil, err
	}
	// Only the decoder sees a key that is set twice, and only the parser has positions.
	if err := toml.Unmarshal([]byte(text), new(map[string]any)); err != nil {
		f.reportTOML(err)
		return nil, f.Err()
	}
	f.root, f.afterDot = newNode(yaml.MappingNode, fileStart), map[position]bool{}
	tree := tomlTree{file: f, text: text, lineStarts: []int{0}, values: map[tomlKey]*yaml.Node{}}
	for _, lineEnd := range lineBreak().FindAllStringIndex(text, -1) {
		tree.lineStarts = append(tree.lineStarts, lineEnd[1])
	}
	var parser unstable.Parser
	parser.Reset([]byte(text))
	for table := f.root; parser.NextExpression(); {
		switch expression := parser.Expression(); expression.Kind {
		case unstable.KeyValue:
			tree.assign(table, expression)
		case unstable.Table, unstable.ArrayTable:
			table = tree.open(expression)
		}
	}
	return f, parser.Error()
}

func (f *File) reportTOML(err error) {
	at := fileStart
	if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, byteColumn := placed.Position()
		text := f.line(line)
		at = position{line, utf8.RuneCountInString(text[:min(max(byteColumn-1, 0), len(text))]) + 1}
	}
	f.report(at, "invalid TOML: "+strings.TrimPrefix(err.Error(), "toml: "),
		"write each key once, as `key = \"text\"`, and put quotes around a name that holds a dot, a slash or a *")
}

// tomlTree turns a valid TOML document into YAML's nodes.
type tomlTree struct {
	file       *File
	text       string
	lineStarts []int
	values     map[tomlKey]*yaml.Node
}

type tomlKey struct {
	table *yaml.Node
	name  string
}

func newNode(kind yaml.Kind, at position) *yaml.Node {
	return &yaml.Node{Kind: kind, Line: at.line, Column: at.column}
}

// position falls back on near for a node whose place the parser does not keep.
func (t *tomlTree) position(n *unstable.Node, near position) position {
	if n.Raw.Length == 0 {
		return near
	}
	offset := int(n.Raw.Offset)
	line := sort.SearchInts(t.lineStarts, offset+1)
	return position{line, utf8.RuneCountInString(t.text[t.lineStarts[line-1]:offset]) + 1}
}

// descend returns the value of a dotted key. What is missing on the way is made
// a table, and so is the value.
func (t *tomlTree) descend(n *yaml.Node, path unstable.Iterator) *yaml.Node {
	for first := true; path.Next(); first = false {
		if n.Kind == yaml.SequenceNode {
			n = n.Content[len(n.Content)-1]
		}
		key := tomlKey{n, string(path.Node().Data)}
		if t.values[key] == nil {
			at := t.position(path.Node(), positionOf(n))
			name := newNode(yaml.ScalarNode, at)
			name.Tag, name.Value = "!!str", key.name
			t.values[key], t.file.afterDot[at] = newNode(yaml.MappingNode, at), !first
			n.Content = append(n.Content, name, t.values[key])
		}
		n = t.values[key]
	}
	return n
}

// open returns the table that a [header] or [[header]] starts.
func (t *tomlTree) open(header *unstable.Node) *yaml.Node {
	path := header.Key()
	n := t.descend(t.file.root, path)
	if header.Kind == unstable.Table {
		return n
	}
	path.Next()
	item := newNode(yaml.MappingNode, t.position(path.Node(), positionOf(n)))
	n.Kind, n.Content = yaml.SequenceNode, append(n.Content, item)
	return item
}

func (t *tomlTree) assign(table *yaml.Node, pair *unstable.Node) {
	t.fill(t.descend(table, pair.Key()), pair.Value())
}

func (t *tomlTree) fill(n *yaml.Node, value *unstable.Node) {
	at := t.position(value, positionOf(n))
	*n = *newNode(yaml.ScalarNode, at)
	switch children := value.Children(); value.Kind {
	case unstable.InlineTable:
		for n.Kind = yaml.MappingNode; children.Next(); {
			t.assign(n, children.Node())
		}
	case unstable.Array:
		for n.Kind = yaml.SequenceNode; children.Next(); {
			item := newNode(yaml.ScalarNode, at)
			t.fill(item, children.Node())
			n.Content = append(n.Content, item)
		}
	case unstable.String:
		n.Tag, n.Value = "!!str", string(value.Data)
	case unstable.Integer:
		number, _ := strconv.ParseInt(string(value.Data), 0, 64) // The decoder has checked it.
		n.Value = strconv.FormatInt(number, 10)
	default:
		n.Value = strings.ReplaceAll(string(value.Data), "_", "")
	}
}
