package adapt

import (
	"encoding/json"
	"strconv"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
)

// objectSchema gives a schema the root type and properties that providers
// insist on, and puts it in their dialect.
func objectSchema(schema json.RawMessage, dialect wire.Dialect) (json.RawMessage, error) {
	if !wire.Present(schema) {
		schema = json.RawMessage("{}")
	}
	root, err := wire.Parse(schema)
	if err != nil {
		return nil, err
	}
	if dialect == 0 && root.Get("type").Source() == "object" && root.Get("properties") != nil {
		return schema, nil
	}
	out := wire.Object{"type", "object"}
	if root.Get("properties") == nil {
		out = append(out, "properties", wire.Object{})
	}
	members := rewrite(root, dialect, nil)
	for i := 0; i < len(members); i += 2 {
		if key := members[i]; key != "type" && (key != "properties" || root.Get("properties") != nil) {
			out = append(out, key, members[i+1])
		}
	}
	return wire.Append(nil, out), nil
}

// longestType is room for a list of every type, and bounds what each branch is given.
const longestType = 100

// rewrite visits keywords only, so a property named "const" is left alone.
// inherited is the type that a parent has moved into its branches.
func rewrite(schema *wire.Value, dialect wire.Dialect, inherited *wire.Value) wire.Object {
	out := wire.Object{}
	own := schema.Get("type")
	if own == nil {
		own = inherited
	}
	moves := dialect == wire.KimiSchemas && schema.Get("anyOf").IsList() && len(own.Source()) <= longestType
	if !moves && schema.Get("type") == nil {
		out = append(out, "type", own.Raw())
	}
	for key, value := range schema.Members {
		switch {
		case key == "type" && moves:
		case key == "anyOf" && moves:
			out = append(out, key, subschemas(value, dialect, own))
		case key == "items" && value.IsList() && dialect == wire.KimiSchemas:
			out = append(out, "prefixItems", subschemas(value, dialect, nil))
		case holdsSchemas[key]:
			out = append(out, key, subschemas(value, dialect, nil))
		case namesSchemas[key] && value.IsObject():
			named := wire.Object{}
			for name, inner := range value.Members {
				named = append(named, name, subschemas(inner, dialect, nil))
			}
			out = append(out, key, named)
		case dialect == wire.GeminiSchemas:
			out = append(out, forGemini(schema, key, value)...)
		default:
			out = append(out, key, value.Raw())
		}
	}
	return out
}

var (
	holdsSchemas = map[string]bool{
		"items": true, "prefixItems": true, "additionalProperties": true, "anyOf": true, "oneOf": true, "allOf": true, "not": true,
	}
	namesSchemas = map[string]bool{"properties": true, "patternProperties": true, "$defs": true, "definitions": true}
)

func subschemas(value *wire.Value, dialect wire.Dialect, inherited *wire.Value) any {
	switch {
	case value.IsObject():
		return rewrite(value, dialect, inherited)
	case value.IsList():
		list := []any{}
		for element := range value.All {
			list = append(list, subschemas(element, dialect, inherited))
		}
		return list
	}
	return value.Raw()
}

// forGemini returns the nearest that Gemini has to a keyword, if anything.
func forGemini(schema *wire.Value, key string, value *wire.Value) wire.Object {
	bound := func(inclusive string, step float64) wire.Object {
		limit, err := strconv.ParseFloat(value.Source(), 64)
		if err != nil || schema.Get(inclusive) != nil {
			return nil
		}
		if schema.Get("type").Source() == "integer" {
			limit += step
		}
		return wire.Object{inclusive, &limit}
	}
	switch key {
	case "$schema", "propertyNames":
		return nil
	case "const":
		return wire.Object{"enum", wire.If(schema.Get("enum") == nil, []json.RawMessage{value.Raw()})}
	case "exclusiveMinimum":
		return bound("minimum", 1)
	case "exclusiveMaximum":
		return bound("maximum", -1)
	}
	return wire.Object{key, value.Raw()}
}
