package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ralphflow/ralphflow/llm"
)

// Limits on one JSON document.
const (
	maxDepth  = 500
	maxValues = 1_000_000
)

var (
	errTooDeep       = fmt.Errorf("the JSON is nested over %d levels deep", maxDepth)
	errTooManyValues = fmt.Errorf("the JSON has over %d values", maxValues)
)

// Value is a piece of a JSON document that was scanned once. It remembers which
// members were read, so that the rest can be passed on or reported. A nil Value
// is an absent or null one, and a value of the wrong type sets Err.
type Value struct {
	doc      *document
	key, raw []byte
	children []Value
	// read is set by the parent's Get, and opened by this value's own.
	read, opened bool
}

type document struct {
	src     []byte
	decoder *jsontext.Decoder
	pending []Value
	values  int
	err     error
}

// Parse reads a JSON object. Nothing that its accessors return refers to data.
func Parse(data []byte) (*Value, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	root, err := parse(data)
	if _, syntax := errors.AsType[*jsontext.SyntacticError](err); syntax {
		// Clients cut strings inside a character, which providers refuse.
		if mended, failed := jsontext.AppendFormat(nil, data, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); failed == nil {
			return parse(mended)
		}
	}
	return root, err
}

func parse(data []byte) (*Value, error) {
	d := &document{src: data, decoder: jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true))}
	root, err := d.next(0)
	if err != nil {
		return nil, err
	}
	if _, err := d.decoder.ReadToken(); !errors.Is(err, io.EOF) || !root.IsObject() {
		return nil, errors.New("want one JSON object")
	}
	return &root, nil
}

func (d *document) next(depth int) (Value, error) {
	if d.values++; d.values > maxValues {
		return Value{}, errTooManyValues
	}
	kind := d.decoder.PeekKind()
	if kind != '{' && kind != '[' {
		raw, err := d.scalar()
		return Value{doc: d, raw: raw}, err
	}
	if depth == maxDepth {
		return Value{}, errTooDeep
	}
	if _, err := d.decoder.ReadToken(); err != nil {
		return Value{}, err
	}
	start, first := d.decoder.InputOffset()-1, len(d.pending)
	for next := d.decoder.PeekKind(); next != '}' && next != ']'; next = d.decoder.PeekKind() {
		child, err := d.member(kind, depth+1)
		if err != nil {
			return Value{}, err
		}
		d.pending = append(d.pending, child)
	}
	_, err := d.decoder.ReadToken()
	children := append([]Value(nil), d.pending[first:]...)
	d.pending = d.pending[:first]
	return Value{doc: d, raw: d.src[start:d.decoder.InputOffset()], children: children}, err
}

func (d *document) member(parent jsontext.Kind, depth int) (Value, error) {
	if parent == '[' {
		return d.next(depth)
	}
	name, err := d.scalar()
	if err != nil {
		return Value{}, err
	}
	child, err := d.next(depth)
	child.key = unquote(name)
	return child, err
}

func (d *document) scalar() ([]byte, error) {
	value, err := d.decoder.ReadValue()
	end := int(d.decoder.InputOffset())
	return d.src[end-len(value) : end], err
}

func unquote(literal []byte) []byte {
	if bytes.IndexByte(literal, '\\') < 0 {
		return literal[1 : len(literal)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, literal) // The scan has checked it.
	return text
}

// Err is the document's first mistake.
func (v *Value) Err() error { return v.doc.err }

// Fail records a mistake in v, which must not be nil.
func (v *Value) Fail(format string, args ...any) {
	if v.doc.err != nil {
		return
	}
	place := "the value"
	if v.key != nil {
		place = fmt.Sprintf("%.40q", v.key)
	}
	v.doc.err = fmt.Errorf("%s at byte %d %s", place, cap(v.doc.src)-cap(v.raw), fmt.Sprintf(format, args...))
}

func (v *Value) is(first byte, name string) bool {
	if v != nil && v.raw[0] != first {
		v.Fail("must be %s", name)
		return false
	}
	return v != nil
}

// IsString reports whether v is a string.
func (v *Value) IsString() bool { return v != nil && v.raw[0] == '"' }

// IsObject reports whether v is an object.
func (v *Value) IsObject() bool { return v != nil && v.raw[0] == '{' }

// IsList reports whether v is an array.
func (v *Value) IsList() bool { return v != nil && v.raw[0] == '[' }

// Get returns a member, and marks it as read.
func (v *Value) Get(key string) *Value {
	if !v.is('{', "an object") {
		return nil
	}
	v.opened = true
	var found *Value
	for i := range v.children {
		if child := &v.children[i]; string(child.key) == key {
			child.read, found = true, child
		}
	}
	if found == nil || found.raw[0] == 'n' {
		return nil
	}
	return found
}

// Skip marks as read the members that say nothing to a model.
func (v *Value) Skip(keys ...string) {
	for _, key := range keys {
		v.Get(key)
	}
}

// All yields the elements of an array.
func (v *Value) All(yield func(*Value) bool) {
	if !v.is('[', "an array") {
		return
	}
	for i := range v.children {
		if !yield(&v.children[i]) {
			return
		}
	}
}

// Members yields the members of an object, null ones too.
func (v *Value) Members(yield func(string, *Value) bool) {
	if !v.is('{', "an object") {
		return
	}
	for i := range v.children {
		if !yield(string(v.children[i].key), &v.children[i]) {
			return
		}
	}
}

// Len counts elements or members.
func (v *Value) Len() int {
	if v == nil {
		return 0
	}
	return len(v.children)
}

// Str returns a string.
func (v *Value) Str() string {
	if !v.is('"', "a string") {
		return ""
	}
	return string(unquote(v.raw))
}

// Strings returns an array of strings, or one string as such.
func (v *Value) Strings() (list []string) {
	if v.IsString() {
		return []string{v.Str()}
	}
	for element := range v.All {
		list = append(list, element.Str())
	}
	return list
}

// Text returns a string without unescaping it.
func (v *Value) Text() (text llm.Text) {
	if v.is('"', "a string") {
		_ = text.UnmarshalJSON(v.raw) // It takes any string.
	}
	return text
}

// Source returns a string's value, or the JSON of anything else.
func (v *Value) Source() string {
	switch {
	case v == nil:
		return ""
	case v.IsString():
		return v.Str()
	}
	return string(v.raw)
}

// Raw returns a copy of the JSON.
func (v *Value) Raw() json.RawMessage {
	if v == nil {
		return nil
	}
	return bytes.Clone(v.raw)
}

// Float returns a number, or nil.
func (v *Value) Float() *float64 {
	if v == nil {
		return nil
	}
	number, err := strconv.ParseFloat(string(v.raw), 64)
	if err != nil {
		v.Fail("must be a number")
		return nil
	}
	return &number
}

// Int returns a count, or 0.
func (v *Value) Int() int {
	if number := v.Float(); number != nil {
		return int(max(0, min(*number, math.MaxInt32)))
	}
	return 0
}

// Bool returns a boolean, or the given one if v is absent.
func (v *Value) Bool(absent bool) bool {
	if v == nil {
		return absent
	}
	return v.raw[0] != 'f' && v.is('t', "true or false")
}
