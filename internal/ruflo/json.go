package ruflo

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	maxDepth  = 200
	maxTokens = 1_000_000
)

// object is a JSON object whose values stay as they were written, so that
// large numbers and the order of a schema's properties survive.
type object map[string]json.RawMessage

// decode reports whether raw is a T. Null is nothing.
func decode[T any](raw json.RawMessage) (value T, ok bool) {
	ok = !isNull(raw) && json.Unmarshal(raw, &value) == nil
	return value, ok
}

// encode is for values that are made of decoded JSON, and so cannot fail.
func encode(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

func isNull(raw json.RawMessage) bool { return len(raw) == 0 || string(raw) == "null" }

func isString(raw json.RawMessage) bool { return bytes.HasPrefix(raw, []byte(`"`)) }

// textOf returns a string's text, and any other value as JSON.
func textOf(raw json.RawMessage) string {
	if text, ok := decode[string](raw); ok {
		return text
	}
	return string(encode(raw))
}

func (o object) has(key string) bool { return !isNull(o[key]) }

// text is "" for a value that is no string.
func (o object) text(key string) string {
	text, _ := decode[string](o[key])
	return text
}

func (o object) set(key string, value any) { o[key] = encode(value) }

// move gives a value, if there is one, to another object or name.
func (o object) move(key string, to object, as string) {
	if value, ok := o[key]; ok {
		delete(o, key)
		to[as] = value
	}
}

// objects returns a list of objects, which may be absent.
func (o object) objects(key string) ([]object, error) {
	list, ok := decode[[]object](o[key])
	if !ok && o.has(key) {
		return nil, fmt.Errorf("%s must be a list of objects", key)
	}
	for i, item := range list {
		if item == nil {
			return nil, fmt.Errorf("%s[%d] must be an object", key, i)
		}
	}
	return list, nil
}

// readShallow reads a JSON value, and stops as soon as it nests too deeply or has too many parts.
func readShallow(r io.Reader) (json.RawMessage, error) {
	var kept bytes.Buffer
	decoder := jsontext.NewDecoder(io.TeeReader(r, &kept), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for tokens := 0; ; tokens++ {
		switch _, err := decoder.ReadToken(); {
		case errors.Is(err, io.EOF):
			return bytes.TrimSpace(kept.Bytes()), nil
		case err != nil:
			return nil, err
		case decoder.StackDepth() > maxDepth:
			return nil, fmt.Errorf("it nests over %d deep", maxDepth)
		case tokens > maxTokens:
			return nil, fmt.Errorf("it has over %d names, values and brackets", maxTokens)
		}
	}
}
