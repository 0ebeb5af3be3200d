package wire

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ralphflow/ralphflow/llm"
)

// Object is a JSON object as key, value, key, value. A member whose value is
// nil is left out. It stands in for a library's encoder, all of which scan an
// llm.Text again before they copy it.
type Object []any

// Group is an Object that is left out when it has no members.
type Group Object

// Joined is the texts of some parts as one string, with blank lines between.
type Joined []llm.Part

// Null is a member that is present, and null.
var Null = json.RawMessage("null")

// Opt leaves out a zero value.
func Opt[T comparable](value T) any {
	var zero T
	return If(value != zero, value)
}

// If leaves out a value unless it is wanted.
func If(wanted bool, value any) any {
	if wanted {
		return value
	}
	return nil
}

// OrNull is null in place of an empty string.
func OrNull(text string) any {
	if text == "" {
		return Null
	}
	return text
}

func absent(value any) bool {
	switch value := value.(type) {
	case nil:
		return true
	case json.RawMessage:
		return len(value) == 0
	case *float64:
		return value == nil
	case Object:
		return value == nil
	case Group:
		for i := 1; i < len(value); i += 2 {
			if !absent(value[i]) {
				return false
			}
		}
		return true
	}
	return false
}

// Append appends the JSON of value, on one line.
func Append(dst []byte, value any) []byte {
	switch value := value.(type) {
	case string:
		return llm.NewText(value).AppendJSON(dst)
	case llm.Text:
		return value.AppendJSON(dst)
	case Joined:
		return value.append(dst)
	case int:
		return strconv.AppendInt(dst, int64(value), 10)
	case bool:
		return strconv.AppendBool(dst, value)
	case *float64:
		return strconv.AppendFloat(dst, *value, 'g', -1, 64)
	case Object:
		return value.append(dst)
	case Group:
		return Object(value).append(dst)
	case []Object:
		return appendList(dst, value)
	case []string:
		return appendList(dst, value)
	case []any:
		return appendList(dst, value)
	case []json.RawMessage:
		return appendList(dst, value)
	case json.RawMessage:
		compact, err := jsontext.AppendFormat(dst, value, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		if err != nil {
			return append(dst, Null...)
		}
		return compact
	}
	panic(fmt.Sprintf("wire: a %T has no JSON form", value))
}

func (o Object) append(dst []byte) []byte {
	dst = append(dst, '{')
	empty := len(dst)
	for i := 0; i < len(o); i += 2 {
		if absent(o[i+1]) {
			continue
		}
		if len(dst) > empty {
			dst = append(dst, ',')
		}
		dst = Append(append(Append(dst, o[i]), ':'), o[i+1])
	}
	return append(dst, '}')
}

func appendList[T any](dst []byte, list []T) []byte {
	dst = append(dst, '[')
	for i, element := range list {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = Append(dst, element)
	}
	return append(dst, ']')
}

func (parts Joined) append(dst []byte) []byte {
	start := len(dst)
	for _, part := range parts {
		switch {
		case part.Text.Len() == 0:
		case len(dst) == start:
			dst = part.Text.AppendJSON(dst)
		default:
			// The closing quote and the next opening one become part of \n\n.
			dst = append(dst[:len(dst)-1], `\n\`...)
			quote := len(dst)
			dst = part.Text.AppendJSON(dst)
			dst[quote] = 'n'
		}
	}
	if len(dst) == start {
		return append(dst, `""`...)
	}
	return dst
}

// Whitespace is what JSON allows between tokens.
const Whitespace = " \t\r\n"

// IsObject reports whether text is one whole JSON object.
func IsObject(text string) bool {
	text = strings.Trim(text, Whitespace)
	return strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") &&
		jsontext.Value(text).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// Present reports whether a member was given, and is not null.
func Present(value json.RawMessage) bool {
	return len(value) > 0 && string(value) != "null"
}

// Verbatim is a JSON string's value, or the source of any other value but null.
type Verbatim string

// UnmarshalJSON implements json.Unmarshaler.
func (v *Verbatim) UnmarshalJSON(data []byte) error {
	switch {
	case !Present(data):
	case data[0] != '"':
		*v = Verbatim(data)
	default:
		text, _ := jsontext.AppendUnquote(make([]byte, 0, 64), data) // Invalid UTF-8 is replaced.
		*v = Verbatim(text)
	}
	return nil
}
