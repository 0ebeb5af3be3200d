package workflow

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

// Outputs are the values, by name, that a step's DO must write as a JSON object.
type Outputs map[string]Output

// Output is the type of one value.
type Output struct {
	// Type is "string", "number", "boolean" or "list".
	Type string
	// Choices, if there are any, are all that a string may be.
	Choices []string
}

// Values are a step's outputs. Each is a string, a float64, a bool, or a []any of strings.
type Values map[string]any

var (
	outputName  = lazy.Regexp(`^[\pL_][\pL\p{Nd}_]*$`)
	outputTypes = []string{"string", "number", "boolean", "list"}
)

func readOutputs(v yamlfile.Value) Outputs {
	var outputs Outputs
	for _, e := range v.Entries() {
		if !outputName().MatchString(e.Name) {
			e.Key.Fail(yamlfile.Quote(e.Name)+" cannot name an output", "use letters, digits and _, and start with a letter")
		}
		if outputs == nil {
			outputs = Outputs{}
		}
		outputs[e.Name] = readOutput(e.Value)
	}
	return outputs
}

func readOutput(v yamlfile.Value) Output {
	output := Output{Type: "string"}
	switch {
	case v.IsList() && len(v.Items()) > 0:
		for _, choice := range v.Items() {
			output.Choices = append(output.Choices, choice.Text())
		}
	case v.IsScalar() && slices.Contains(outputTypes, v.Word()):
		output.Type = v.Word()
	case v.IsScalar() && v.Word() == "bool":
		output.Type = "boolean"
	default:
		v.Mismatch("a type", "write string, number, boolean or list, or the choices, as in [bug, feature]")
	}
	return output
}

// MarshalJSON writes the type as a file does.
func (o Output) MarshalJSON() ([]byte, error) {
	if len(o.Choices) > 0 {
		return json.Marshal(o.Choices)
	}
	return json.Marshal(o.Type)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (o *Output) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		o.Type = "string"
		return json.Unmarshal(data, &o.Choices)
	}
	return json.Unmarshal(data, &o.Type)
}

// String describes the value to whoever has to write it.
func (o Output) String() string {
	switch {
	case len(o.Choices) > 0:
		choices, _ := json.Marshal(o.Choices) // Strings always encode.
		return "one of " + string(choices)
	case o.Type == "list":
		return "a list of strings"
	case o.Type == "boolean":
		return "true or false"
	}
	return "a " + o.Type
}

// Read checks what a DO wrote, and reports every mistake. Members that were
// not asked for are left out. The values are of no use if there is an error.
func (o Outputs) Read(data []byte) (Values, error) {
	var written map[string]any
	err := json.Unmarshal(data, &written)
	switch wrong, isJSON := errors.AsType[*json.UnmarshalTypeError](err); {
	case isJSON:
		return nil, fmt.Errorf("it is not one JSON object with these values: it has an unexpected %s", wrong.Value)
	case len(bytes.TrimSpace(data)) == 0:
		return nil, errors.New("it is empty, and must be one JSON object")
	case err != nil:
		return nil, fmt.Errorf("it is not one JSON object: %w", err)
	}
	values := Values{}
	var mistakes []error
	for _, name := range slices.Sorted(maps.Keys(o)) {
		value, given := written[name]
		if !given {
			mistakes = append(mistakes, fmt.Errorf("%q is missing, and must be %s", name, o[name]))
		} else if values[name] = value; !o[name].admits(value) {
			mistakes = append(mistakes, fmt.Errorf("%q must be %s", name, o[name]))
		}
	}
	return values, errors.Join(mistakes...)
}

func (o Output) admits(value any) bool {
	switch value := value.(type) {
	case string:
		return o.Type == "string" && (len(o.Choices) == 0 || slices.Contains(o.Choices, value))
	case float64:
		return o.Type == "number"
	case bool:
		return o.Type == "boolean"
	case []any:
		return o.Type == "list" && !slices.ContainsFunc(value, func(item any) bool { return !(Output{Type: "string"}).admits(item) })
	}
	return false
}

// List returns a list, which is empty if there is none by that name.
func (v Values) List(name string) []string {
	items, _ := v[name].([]any)
	list := make([]string, len(items))
	for i, item := range items {
		list[i] = fmt.Sprint(item)
	}
	return list
}

// Text returns a value as a prompt shows it: a list has an item on each line.
func (v Values) Text(name string) string {
	switch value := v[name].(type) {
	case nil:
		return ""
	case string:
		return value
	case []any:
		return strings.Join(v.List(name), "\n")
	}
	text, _ := json.Marshal(v[name]) // It came from JSON.
	return string(text)
}
