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
			found(prefix+member.pathName(), member)
		case member.opened && member.hasUnread():
			member.unread(prefix+string(member.key)+".", found)
		}
	}
}

// ownDot stands for a dot that is part of a member's name: U+2024, which looks the same in a log.
const ownDot = "\u2024"

func (v *Value) pathName() string { return strings.ReplaceAll(string(v.key), ".", ownDot) }

func (v *Value) hasUnread() bool {
	return slices.ContainsFunc(v.children, func(member Value) bool { return !member.read || member.opened })
}

// Whole returns all of an object whose type the vocabulary lacks.
func (v *Value) Whole(protocol string) *llm.Native {
	native := &llm.Native{Protocol: protocol, Fields: map[string]json.RawMessage{}}
	for _, member := range v.Members {
		native.Fields[member.pathName()] = member.Raw()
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
	return o.merge(slices.Sorted(maps.Keys(native.Fields)), 0, native.Fields)
}

// merge adds the fields with the given sorted names, whose first skip bytes lead
// to o. A member of an object that was left out is left out with it.
func (o Object) merge(names []string, skip int, fields map[string]json.RawMessage) Object {
	known := len(o)
	for len(names) > 0 {
		key, _, nested := strings.Cut(names[0][skip:], ".")
		n, at := 1, 1
		for nested && n < len(names) && strings.HasPrefix(names[n], names[0][:skip+len(key)+1]) {
			n++
		}
		for at < known && o[at-1] != key {
			at += 2
		}
		switch {
		case nested && at < known:
			if inner, ok := o[at].(Object); ok && inner != nil {
				o[at] = inner.merge(names[:n], skip+len(key)+1, fields)
			} else if inner, ok := o[at].(Group); ok {
				o[at] = Group(Object(inner).merge(names[:n], skip+len(key)+1, fields))
			}
		case nested:
		case at > known:
			o = append(o, strings.ReplaceAll(key, ownDot, "."), fields[names[0]])
		case absent(o[at]):
			o[at] = fields[names[0]]
		}
		names = names[n:]
	}
	return o
}
