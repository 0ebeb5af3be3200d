package yamlfile

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// Items returns the items of a list. Any other value is a list of one.
func (v Value) Items() []Value {
	if v.Absent() {
		return nil
	}
	if !v.IsList() {
		return []Value{v}
	}
	items := make([]Value, len(v.node.Content))
	for i, n := range v.node.Content {
		items[i] = v.child("an item of "+v.name, n)
	}
	return items
}

// Entry is one key of a map and its value.
type Entry struct {
	Name       string
	Key, Value Value
}

// Entries returns the entries of a map whose keys the writer chooses: its own
// first, then those that `<<` merges in and it does not override.
func (v Value) Entries() []Entry {
	if v.Absent() {
		return nil
	}
	if !v.IsMap() {
		v.Mismatch("a map", "write it as `name: value` lines")
		return nil
	}
	return v.appendEntries(nil, map[string]bool{})
}

func (v Value) appendEntries(entries []Entry, taken map[string]bool) []Entry {
	var merged []Value
	for pair := range slices.Chunk(v.node.Content, 2) {
		key := v.child("a key", pair[0])
		name := key.node.Value
		switch {
		case key.node.Kind != yaml.ScalarNode:
			key.Mismatch("text", quoteHint)
		case key.node.Tag == "!!merge":
			merged = append(merged, v.child("`<<`", pair[1]).Items()...)
		case !taken[name]:
			taken[name] = true
			entries = append(entries, Entry{name, key, v.child(shorten(name), pair[1])})
		}
	}
	for _, source := range merged {
		if source.IsMap() {
			entries = source.appendEntries(entries, taken)
		} else {
			source.Mismatch("a map", "write `<<: *name`, where `&name` marks a map further up")
		}
	}
	return entries
}

// Schema describes a map whose keys are fixed. Keys that start with "x-" are
// always allowed.
type Schema struct {
	// Place ends the sentence "unknown key …", as in "on a step".
	Place string
	Keys  []string
	// Advice has hints for keys that people expect here and that are not valid.
	Advice map[string]string
}

// Object is a map that was checked against a Schema.
type Object struct {
	Value
	entries []Entry
}

// Object reads a map and records each key that the schema does not have.
func (v Value) Object(schema Schema) Object {
	if !v.Absent() && !v.IsMap() {
		v.Mismatch("a map", "its keys are "+enumerate(schema.Keys))
		return Object{Value: v}
	}
	entries := v.Entries()
	for _, e := range entries {
		if !slices.Contains(schema.Keys, e.Name) && !strings.HasPrefix(e.Name, "x-") {
			message := fmt.Sprintf("unknown key %s %s", Quote(e.Name), schema.Place)
			v.file.mistakes = append(v.file.mistakes, mistake{e.Key.at, message, func() string { return schema.hint(e.Name, v.file.afterDot[e.Key.at]) }})
		}
	}
	return Object{v, entries}
}

func (s Schema) hint(key string, afterDot bool) string {
	if advice, ok := s.Advice[key]; ok {
		return advice
	}
	if guess := didYouMean(key, s.Keys); guess != "" {
		return guess
	}
	if afterDot {
		return dottedKeyHint
	}
	if strings.Contains(key, " ") {
		return unquotedColon + ": " + quoteHint
	}
	return "valid keys: " + enumerate(s.Keys)
}

// Get returns the value of a key, which may be absent.
func (o Object) Get(key string) Value { return o.entry(key).Value }

// Key returns the key itself, for a mistake that is not its value's fault.
func (o Object) Key(key string) Value { return o.entry(key).Key }

func (o Object) entry(key string) Entry {
	for _, e := range o.entries {
		if e.Name == key {
			return e
		}
	}
	missing := o.child(key, nil)
	return Entry{key, missing, missing}
}
