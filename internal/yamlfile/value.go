package yamlfile

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// Value is a place in a file. Reading it as something that it is not records a
// mistake and gives the default, as reading an absent one does without a word.
type Value struct {
	file *File
	// name is what messages call the value.
	name string
	// at is the parent's position for a key that is missing.
	at position
	// node is nil for a key that is missing, and never an alias.
	node *yaml.Node
}

func (v Value) child(name string, n *yaml.Node) Value {
	if n == nil {
		return Value{file: v.file, name: name, at: v.at}
	}
	return Value{file: v.file, name: name, at: positionOf(n), node: resolve(n)}
}

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

// Line returns the number of the line on which the value starts.
func (v Value) Line() int { return v.at.line }

// Fail records a mistake at the value.
func (v Value) Fail(message, hint string) { v.file.report(v.at, message, hint) }

// Absent reports whether the value is missing or null.
func (v Value) Absent() bool { return v.node == nil || isNull(v.node) }

// Blank reports whether the value is absent or only white space.
func (v Value) Blank() bool {
	return v.Absent() || v.IsScalar() && strings.TrimSpace(v.node.Value) == ""
}

// IsScalar reports whether the value is there and is neither a list nor a map.
func (v Value) IsScalar() bool { return !v.Absent() && v.node.Kind == yaml.ScalarNode }

// IsString reports whether YAML takes the value for text, unlike 5 or true.
func (v Value) IsString() bool { return v.IsScalar() && v.node.Tag == "!!str" }

// IsList reports whether the value is a list.
func (v Value) IsList() bool { return v.node != nil && v.node.Kind == yaml.SequenceNode }

// IsMap reports whether the value is a map, and not by accident.
func (v Value) IsMap() bool {
	return v.node != nil && v.node.Kind == yaml.MappingNode && !v.isPlaceholder()
}

// isPlaceholder recognises {{name}}, which parses as a map whose key is a map.
func (v Value) isPlaceholder() bool {
	n := v.node
	return n != nil && n.Kind == yaml.MappingNode && len(n.Content) == 2 && n.Content[0].Kind == yaml.MappingNode
}

// Mismatch records that the value is not what its place wants.
func (v Value) Mismatch(want, hint string) {
	message := v.name + " must be " + want
	switch {
	case v.isPlaceholder():
		message, hint = unquotedPlaceholder, quoteHint
	case v.IsMap():
		message += ", not a map"
	case v.IsList():
		message += ", not a list"
	}
	v.Fail(message, hint)
}

// Text returns a scalar as it was written: 1.10 stays 1.10, and true is a word.
func (v Value) Text() string {
	if v.Absent() {
		return ""
	}
	if !v.IsScalar() {
		v.Mismatch("text", quoteHint)
		return ""
	}
	if i := strings.IndexFunc(v.node.Value, unwritable); i >= 0 {
		char, _ := utf8.DecodeRuneInString(v.node.Value[i:])
		v.Fail(fmt.Sprintf("%s holds the control character %U", v.name, char), "use single quotes to keep a backslash as it is")
	}
	return v.node.Value
}

// unwritable characters get in by escapes. No command can be given a NUL, and
// JSON writes the others raw, where YAML does not read them back.
func unwritable(r rune) bool {
	return r == 0 || r >= 0x7F && r <= 0x9F || r == 0xFEFF || r == 0xFFFE || r == 0xFFFF
}

// Word returns Text without the white space around it.
func (v Value) Word() string { return strings.TrimSpace(v.Text()) }

// raw is a scalar's trimmed text, and empty for anything else.
func (v Value) raw() string {
	if !v.IsScalar() {
		return ""
	}
	return strings.TrimSpace(v.node.Value)
}

// Bool reads true, yes or on, and their opposites. The default is false.
func (v Value) Bool() bool {
	switch strings.ToLower(v.raw()) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
		return false
	}
	if !v.Absent() {
		v.Mismatch("true or false", "")
	}
	return false
}

// Choice reads one of a few words. The first is the default.
func (v Value) Choice(choices ...string) string {
	for _, choice := range choices {
		if v.raw() == choice {
			return choice
		}
	}
	if !v.Absent() {
		last := len(choices) - 1
		v.Mismatch(strings.TrimPrefix(strings.Join(choices[:last], ", ")+" or "+choices[last], " or "), didYouMean(v.raw(), choices))
	}
	return choices[0]
}
