package yamledit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"gopkg.in/yaml.v3"
)

const (
	// Each member of a value may cost a reading of the file, so a value's size is bounded.
	maxMembers = 1000
	maxDepth   = 8
)

var errTooBig = errors.New("the value is too big for a form; write it in the YAML")

// decode reads JSON with its keys in order. Nothing, and null, are nil.
func decode(data json.RawMessage) (*node, error) {
	if len(data) == 0 {
		return nil, nil
	}
	r := jsonReader{Decoder: json.NewDecoder(bytes.NewReader(data))}
	r.UseNumber()
	return r.value(0)
}

type jsonReader struct {
	*json.Decoder
	members int
}

func (r *jsonReader) value(depth int) (*node, error) {
	token, err := r.Token()
	if r.members++; err != nil || token == nil {
		return nil, err
	}
	if r.members > maxMembers || depth > maxDepth {
		return nil, errTooBig
	}
	v := &node{kind: yaml.SequenceNode}
	switch token := token.(type) {
	case string:
		return str(token), nil
	case json.Delim:
		if token == '{' {
			v.kind = yaml.MappingNode
		}
	default:
		return &node{kind: yaml.ScalarNode, text: fmt.Sprint(token)}, nil
	}
	for r.More() {
		var key json.Token
		if v.isMap() {
			if key, err = r.Token(); err != nil {
				return nil, err
			}
		}
		kid, err := r.value(depth + 1)
		if err != nil {
			return nil, err
		}
		if kid != nil {
			kid.key, _ = key.(string)
			v.kids = append(v.kids, kid)
		}
	}
	_, err = r.Token()
	return compact(v), err
}

// appendJSON writes n with its keys in order. A scalar that JSON would respell is a string.
func (n *node) appendJSON(out []byte) []byte {
	quote := func(text string) []byte {
		quoted, _ := json.Marshal(text) // A string always marshals.
		return quoted
	}
	switch {
	case n.isNull():
		return append(out, "null"...)
	case (n.tag == "!!bool" || n.tag == "!!int" && len(n.text) < 16) && json.Valid([]byte(n.text)):
		return append(out, n.text...)
	case n.isScalar():
		return append(out, quote(n.text)...)
	}
	brackets := "[]"
	if n.isMap() {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for _, kid := range n.kids {
		if kid.key == mergeKey {
			continue
		}
		if n.isMap() {
			out = append(append(out, quote(kid.key)...), ':')
		}
		out = append(kid.appendJSON(out), ',')
	}
	return append(bytes.TrimSuffix(out, []byte(",")), brackets[1])
}
