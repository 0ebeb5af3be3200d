package agent

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ralphflow/ralphflow/internal/clip"
)

// remarks are arguments that models add out of habit. Any other unknown one,
// such as "append" or "cwd", would change the meaning and cannot be ignored.
var remarks = []string{"description", "explanation", "justification", "reason"}

// argumentObject returns what a model wrote as a JSON object, which is all that
// providers accept in a history. It is "{}", and ok is false, if there is none.
func argumentObject(written string) (object string, ok bool) {
	_ = json.Unmarshal([]byte(written), &written) // Some models encode the object twice.
	text := strings.TrimSpace(written)
	if strings.HasPrefix(text, "{") && json.Valid([]byte(written)) {
		return written, true
	}
	return "{}", text == ""
}

// decode reads a call's arguments, leniently where their intent is plain.
func (t tool) decode(written string) (input, error) {
	object, ok := argumentObject(written)
	var given map[string]any
	decoder := json.NewDecoder(strings.NewReader(object))
	decoder.UseNumber()
	if !ok || decoder.Decode(&given) != nil {
		return nil, fmt.Errorf("the arguments are not a valid JSON object: %s", clip.Line(written, 200))
	}

	in := reflect.New(t.input).Elem()
	for i, name := range t.schema.PropertyOrder {
		value, required := given[name], slices.Contains(t.schema.Required, name)
		delete(given, name)
		switch {
		case value == nil && required:
			return nil, fmt.Errorf("%q is missing", name)
		case value == nil, value == "":
		case !assign(in.Field(i), value):
			return nil, fmt.Errorf("%q must be of type %s", name, t.schema.Properties[name].Type)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if given[name] != nil && !slices.Contains(remarks, name) {
			return nil, fmt.Errorf("there is no argument %q", clip.Line(name, 80))
		}
	}
	return in.Interface().(input), nil
}

// assign sets a string or int field from either a JSON string or a JSON number.
func assign(field reflect.Value, value any) bool {
	var text string
	switch v := value.(type) {
	case string:
		text = v
	case json.Number:
		text = v.String()
	default:
		return false
	}
	if field.Kind() == reflect.String {
		field.SetString(text)
		return true
	}
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || math.IsNaN(n) {
		return false
	}
	field.SetInt(int64(max(math.MinInt32, min(math.Ceil(n), math.MaxInt32))))
	return true
}
