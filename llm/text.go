package llm

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

// Text is a string that, once read from JSON, keeps its escapes until somebody
// asks for its value. Most of a conversation is only ever passed on, and
// unescaping and escaping it would be most of the cost of doing so. The zero
// Text is empty. Compare two by String, since one value has many spellings.
type Text struct {
	s       string
	escaped bool
}

// NewText returns the Text whose value is s.
func NewText(s string) Text { return Text{s: s} }

// String returns the value.
func (t Text) String() string {
	if !t.escaped {
		return t.s
	}
	// The only error is invalid UTF-8, which is replaced.
	value, _ := jsontext.AppendUnquote(make([]byte, 0, len(t.s)), `"`+t.s+`"`)
	return string(value)
}

// Len is 0 for an empty text, and otherwise no less than the bytes of its value.
func (t Text) Len() int { return len(t.s) }

// AppendJSON appends the text as a JSON string.
func (t Text) AppendJSON(dst []byte) []byte {
	if t.escaped {
		return append(append(append(dst, '"'), t.s...), '"')
	}
	dst, _ = jsontext.AppendQuote(dst, t.s) // As in String.
	return dst
}

// MarshalJSON implements json.Marshaler.
func (t Text) MarshalJSON() ([]byte, error) { return t.AppendJSON(nil), nil }

// UnmarshalJSON implements json.Unmarshaler, and so takes data to be valid JSON.
func (t *Text) UnmarshalJSON(data []byte) error {
	switch kind := jsontext.Value(data).Kind(); {
	case kind == 'n':
	case kind != '"':
		return fmt.Errorf("want a string, and got %v", kind)
	case len(data) > len(`""`):
		*t = Text{s: string(data[1 : len(data)-1]), escaped: true}
	default:
		*t = Text{}
	}
	return nil
}
