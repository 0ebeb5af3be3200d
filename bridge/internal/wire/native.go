package wire

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/llm"
)

// The protocols, as configuration names them.
const (
	Chat      = "chat"
	Responses = "responses"
	Anthropic = "anthropic"
)

// Rest returns the members of v that nobody has read, or nil. Those of an
// object that was read in part are named "object.member".
func (v *Value) Rest(protocol string) *llm.Native {
	var native *llm.Native
	v.unread("", func(key string, member *Value) {
		if native == nil {
			native = &llm.Native{Protocol: protocol, Fields: map[string]json.RawMessage{}}
		}
		native.Fields[key] = member.Raw()
	})
	return native
}

func (v *Value) unread(prefix string, found func(string, *Value)) {
	if !v.IsObject() {
		return
	}
	for i := range v.children {
		switch member := &v.children[i]; {
		case !member.read && member.raw[0] != 'n':
			found(prefix+string(member.key), member)
		case member.opened && member.hasUnread():
			member.unread(prefix+string(member.key)+".", found)
		}
	}
}

func (v *Value) hasUnread() bool {
	return slices.ContainsFunc(v.children, func(member Value) bool { return !member.read || member.opened })
}

// Whole returns all of an object whose type the vocabulary lacks.
func (v *Value) Whole(protocol string) *llm.Native {
	native := &llm.Native{Protocol: protocol, Fields: map[string]json.RawMessage{}}
	for key, member := range v.Members {
		native.Fields[key] = member.Raw()
	}
	return native
}

// TypeOf names what is wholly in native, or returns "" if it holds only extra members.
func TypeOf(native *llm.Native) string {
	var name string
	if native != nil {
		_ = json.Unmarshal(native.Fields["type"], &name) // Anything but a string is no type.
	}
	return name
}

// Own returns native if it is in the given protocol, and else nil.
func Own(native *llm.Native, protocol string) *llm.Native {
	if native == nil || native.Protocol != protocol {
		return nil
	}
	return native
}

// With adds the members of native that o has no value for.
func (o Object) With(native *llm.Native) Object {
	if native == nil {
		return o
	}
	known := len(o)
	for _, key := range slices.Sorted(maps.Keys(native.Fields)) {
		o = o.merge(known, key, native.Fields[key])
	}
	return o
}

// merge looks for key in the first known entries. A member of an object that
// was left out is left out with it.
func (o Object) merge(known int, key string, value json.RawMessage) Object {
	parent, rest, nested := strings.Cut(key, ".")
	for i := 0; i < known; i += 2 {
		if o[i] != parent {
			continue
		}
		switch inner := o[i+1].(type) {
		case Object:
			if nested {
				o[i+1] = inner.merge(len(inner), rest, value)
			}
		case Group:
			if nested {
				o[i+1] = Group(Object(inner).merge(len(inner), rest, value))
			}
		default:
			if !nested && absent(inner) {
				o[i+1] = value
			}
		}
		return o
	}
	if nested {
		return o
	}
	return append(o, key, value)
}
