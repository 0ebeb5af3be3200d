package bridge_test

import (
	"slices"
	"strings"
	"testing"

	w "github.com/ralphflow/ralphflow/internal/wiretest"
)

const (
	namespaced = `{"type":"namespace","name":"n","tools":[{"type":"function","name":"f"}]}`
	patch      = "*** \"Begin\"\n+é"
)

func (r *rig) sentTools() string {
	var names []string
	for _, tool := range w.Parse(r.sent()).At("tools").List() {
		names = append(names, tool.Str("name")+tool.Str("function.name"))
	}
	return strings.Join(names, " ")
}

func TestFreeformToolWorksThroughAFunction(t *testing.T) {
	pairs(t, "chat responses", "", func(r *rig) {
		tools := by(r.client, `"tools":[{"type":"custom","custom":{"name":"apply_patch","format":{"type":"grammar","grammar":{"syntax":"lark","definition":"start: X"}}}}]`,
			`"tools":[{"type":"custom","name":"apply_patch","format":{"type":"grammar","syntax":"lark","definition":"start: X"}}]`, "")
		custom := w.Item{Kind: "custom", ID: "a", Name: "apply_patch", Text: patch}
		made := w.Call("a", "apply_patch", w.JSON(w.Object{"input": patch}))
		if r.upstream == w.Responses {
			made = custom
		}
		r.answer(calling(made), says(hello))
		r.equal(w.Outline(r.ask(tools, hi).Items), w.Outline([]w.Item{custom}))
		r.holds(r.sent(), "start: X", by(r.upstream, `"required":["input"]`, `"type":"custom"`, `"required":["input"]`))
		r.ask(tools, hi, custom, outA)
		r.equal(w.Outline(r.seen()), w.Outline([]w.Item{hi, made, outA}))
		if r.client == w.Chat {
			r.ask(tools, hi, w.Call("a", "apply_patch", patch), outA)
			r.equal(w.Outline(r.seen()), w.Outline([]w.Item{hi, made, outA}))
		}
	})
}

func TestNamespaceIsFlattenedAndRestored(t *testing.T) {
	pairs(t, w.Responses, "", func(r *rig) {
		own := w.Item{Kind: "call", ID: "a", Namespace: "n", Name: "f", Text: "{}"}
		made := by(r.upstream, w.Call("a", "n__f", "{}"), own, w.Call("a", "n__f", "{}"))
		r.answer(calling(made, callB), says(hello))
		r.equal(w.Outline(r.ask(`"tools":[`+namespaced+`]`, hi).Items), "call a n f {} | call b n f {}")
		r.equal(r.sentTools(), by(r.upstream, "n__f", "n", "n__f"))
		r.ask(`"tools":[`+namespaced+`]`, hi, own, outA)
		r.equal(r.seen()[1], made)
	})
}

func TestFlattenedNameDoesNotTakeAnotherTools(t *testing.T) {
	pairs(t, w.Responses, "chat anthropic", func(r *rig) {
		tools := `"tools":[` + namespaced + `,{"type":"function","name":"n__f"}]`
		r.ask(tools, hi)
		names := strings.Fields(r.sentTools())
		r.answer(calling(w.Call("a", names[0], "{}"), w.Call("b", names[1], "{}")))
		r.equal(w.Outline(r.ask(tools, hi).Items), "call a n f {} | call b n__f {}")
	})
}

func TestToolsDeclaredInTheInputAreSentOnce(t *testing.T) {
	pairs(t, w.Responses, "", func(r *rig) {
		r.ask(r.tools("{}", "f") + `,"input":[{"type":"additional_tools","role":"developer","tools":[` +
			`{"type":"function","name":"f"},{"type":"function","name":"g"}]},{"role":"user","content":"hi"}]`)
		r.equal(r.sentTools(), "f g")
		r.equal(w.Outline(r.seen()), "user hi")
	})
}

func TestClientsToolSearchIsAFunctionWhoseFindingsAreDeclared(t *testing.T) {
	const tools = `"tools":[{"type":"tool_search","execution":"client","parameters":{"type":"object"}}]`
	pairs(t, w.Responses, "", func(r *rig) {
		r.answer(calling(w.Call("a", "tool_search", `{"query":"q"}`)), says(hello))
		r.holds(r.post(tools, hi).Body.String(), `"type":"tool_search_call"`, `"arguments":{"query":"q"}`, "!function_call")
		r.ask(tools + `,"input":[{"role":"user","content":"hi"},{"type":"tool_search_call","execution":"client","call_id":"a","arguments":{"query":"q"}},` +
			`{"type":"tool_search_output","execution":"client","call_id":"a","tools":[{"type":"function","name":"g","defer_loading":true}]}]`)
		r.equal(r.sentTools(), "tool_search g")
		r.equal(w.Outline(r.seen()), `user hi | call a tool_search {"query":"q"} | result a These tools can now be called: g`)
	})
}

func TestHostedToolGoesOnlyToItsOwnProtocol(t *testing.T) {
	pairs(t, "responses anthropic", "", func(r *rig) {
		r.ask(`"tools":[{"type":"web_search"}]`, hi)
		r.equal(strings.Contains(r.sent(), `"tools":[{"type":"web_search"}]`), r.client == r.upstream)
		r.equal(strings.Contains(r.log.String(), "the hosted tool web_search"), r.client != r.upstream)
	})
	pairs(t, "responses anthropic", "", func(r *rig) {
		r.ask(`"tools":[{"type":"web_search"}]`, hi)
		r.holds(r.sent(), "!tools")
	}, preset("deepseek"))
}

func TestLongToolNameIsShortenedStablyAndRestored(t *testing.T) {
	long := strings.Repeat("x", 70)
	allPairs(t, func(r *rig) {
		r.ask(r.tools("{}", long+"a", long+"b"), hi)
		names := strings.Fields(r.sentTools())
		r.equal(len(names[1]), 64)
		r.equal(len(slices.Compact(slices.Clone(names))), 2)
		r.answer(calling(w.Call("b", names[1], "{}")))
		r.equal(r.ask(r.tools("{}", long+"b"), hi, w.Call("a", long+"b", "{}"), outA).Items[0].Name, long+"b")
		r.equal(r.seen()[1].Name, names[1])
	})
}

func TestSchemasAreRewrittenForTheProvider(t *testing.T) {
	in := func(schema string) string { return `{"properties":{"p":` + schema + `},"type":"object"}` }
	for name, c := range map[string]struct{ preset, schema, want string }{
		"null gets a root":         {"ollama", "null", `{"properties":{},"type":"object"}`},
		"oneOf gets a root":        {"ollama", `{"oneOf":[{"required":["a"]}]}`, `{"oneOf":[{"required":["a"]}],"properties":{},"type":"object"}`},
		"Kimi types the branches":  {"kimi", in(`{"type":"string","anyOf":[{"enum":["a"]},{"minLength":2}]}`), in(`{"anyOf":[{"enum":["a"],"type":"string"},{"minLength":2,"type":"string"}]}`)},
		"Kimi has prefixItems":     {"kimi", in(`{"items":[{"type":"string"}]}`), in(`{"prefixItems":[{"type":"string"}]}`)},
		"Gemini has closed bounds": {"gemini", in(`{"$schema":"s","exclusiveMinimum":0,"propertyNames":{},"type":"integer"}`), in(`{"minimum":1,"type":"integer"}`)},
		"Gemini has no const":      {"gemini", in(`{"properties":{"const":{"const":"a"}}}`), in(`{"properties":{"const":{"enum":["a"]}}}`)},
		"others get it as it is":   {"ollama", in(`{"const":1,"exclusiveMinimum":0}`), in(`{"const":1,"exclusiveMinimum":0}`)},
	} {
		t.Run(name, func(t *testing.T) {
			allPairs(t, func(r *rig) {
				r.ask(r.tools(c.schema, "f"), hi)
				r.equal(r.sentSchema(), c.want)
			}, preset(c.preset))
		})
	}
}
