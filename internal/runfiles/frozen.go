package runfiles

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/workflow"
)

// renderWorkflow writes what a run goes by as a file that can be started again.
func renderWorkflow(s engine.State) ([]byte, error) {
	data, err := json.Marshal(struct {
		*workflow.Workflow
		Settings engine.Settings `json:"x-settings"`
	}{s.Start.Definition, s.Settings})
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	root, err := nodeFromJSON(decoder)
	if err != nil {
		return nil, err
	}
	root.HeadComment = "Frozen when the run started. Editing this file changes nothing."
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err = errors.Join(encoder.Encode(root), encoder.Close())
	return out.Bytes(), err
}

// nodeFromJSON keeps the order of keys, which decoding into a map would lose.
func nodeFromJSON(decoder *json.Decoder) (*yaml.Node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	node := &yaml.Node{Kind: yaml.ScalarNode}
	switch value := token.(type) {
	case json.Delim:
		node.Kind = yaml.SequenceNode
		if value == '{' {
			node.Kind = yaml.MappingNode
		}
		for decoder.More() {
			child, err := nodeFromJSON(decoder)
			if err != nil {
				return nil, err
			}
			node.Content = append(node.Content, child)
		}
		_, err = decoder.Token()
	case string:
		node.SetString(value)
		// yaml.v3 cannot read back a block that it began with white space.
		if value != strings.TrimLeft(value, " \t\r\n") {
			node.Style = yaml.DoubleQuotedStyle
		}
	case json.Number:
		node.Value = value.String()
	default:
		err = node.Encode(value)
	}
	return node, err
}
