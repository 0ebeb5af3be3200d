package wire

import (
	"cmp"

	"github.com/ralphflow/ralphflow/llm"
)

// SchemaFormat is the members by which Chat and Responses name a reply's schema.
func SchemaFormat(format *llm.Format) Object {
	return Object{
		"name", cmp.Or(format.Name, "reply"), "description", Opt(format.Description), "strict", Opt(format.Strict), "schema", format.Schema,
	}
}

// ReadFormat reads a format of the given type, whose schema is among the members of details.
func ReadFormat(kind, details *Value) *llm.Format {
	switch kind.Str() {
	case "", "text":
		return nil
	case "json_object":
		return &llm.Format{}
	case "json_schema":
		return &llm.Format{
			Name: details.Get("name").Str(), Description: details.Get("description").Str(),
			Schema: details.Get("schema").Raw(), Strict: details.Get("strict").Bool(false),
		}
	}
	kind.Fail("must be text, json_object or json_schema")
	return nil
}

// ReadToolMode reads the words that Chat and Responses have for a tool choice.
func ReadToolMode(v *Value) llm.ToolMode {
	switch mode := llm.ToolMode(v.Str()); mode {
	case llm.NoTool, llm.MustCall:
		return mode
	case "", "auto":
	default:
		v.Fail("must be auto, none, required or a tool")
	}
	return ""
}

// ReadRole reads the role of a message.
func ReadRole(message *Value) llm.Role {
	role := llm.Role(message.Get("role").Str())
	switch role {
	case llm.System, llm.Developer, llm.User, llm.Assistant:
	default:
		message.Fail("has the role %.40q, where a message needs user, assistant, system or developer", role)
	}
	return role
}

// ReadName reads the name of a tool or a call, which must have one.
func ReadName(v *Value, parent *Value) string {
	name := v.Get("name").Str()
	if name == "" {
		parent.Fail("needs a name")
	}
	return name
}

// ReadParts reads content that is a string, or an array of what read takes.
func ReadParts(content *Value, read func(*Value) llm.Part) []llm.Part {
	if content.IsString() {
		return []llm.Part{{Text: content.Text()}}
	}
	parts := make([]llm.Part, 0, content.Len())
	for part := range content.All {
		parts = append(parts, read(part))
	}
	return parts
}

// ReadOther reads a part or tool of a type that the vocabulary lacks.
func ReadOther(v *Value, protocol string) *llm.Native {
	if v.Get("type").Str() == "" {
		v.Fail("needs a type")
	}
	return v.Whole(protocol)
}
