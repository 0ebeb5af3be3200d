package bridge_test

import (
	"io"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/bridge"
	w "github.com/ralphflow/ralphflow/internal/wiretest"
)

func TestUnknownFieldsGoOnlyToTheSameProtocol(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.ask(`"novel":{"a":[1]},"dotted.name":2`, hi)
		if r.client == r.upstream {
			r.holds(r.sent(), `"novel":{"a":[1]}`, `"dotted.name":2`)
			r.holds(r.log.String(), "!not passed on")
			return
		}
		r.holds(r.sent(), "!novel", "!dotted")
		r.ask(`"novel":1`, hi)
		r.equal(strings.Count(r.log.String(), `what="the field novel"`), 1)
	})
}

func TestClientsCacheMarksAndHeadersGoOnlyToMessages(t *testing.T) {
	pairs(t, w.Messages, "", func(r *rig) {
		request := r.request(`"thinking":{"type":"adaptive","display":"omitted"},"output_config":{"effort":"max"},` +
			`"messages":[{"role":"user","content":[{"type":"text","text":"a","cache_control":{"type":"ephemeral","ttl":"1h"}},{"type":"text","text":"b"}]}]`)
		request.Header.Set("Anthropic-Beta", "novel")
		request.URL.RawQuery = "beta=true"
		r.equal(r.do(request).Code, 200)
		r.equal(r.requests[0].URL.RawQuery, "")
		r.equal(r.requests[0].Header.Get("Anthropic-Beta"), by(r.upstream, "", "", "novel"))
		r.equal(strings.Count(r.sent(), "cache_control"), by(r.upstream, 0, 0, 1))
		if r.upstream == w.Messages {
			r.holds(r.sent(), `"ttl":"1h"`, `"thinking":{"type":"adaptive","display":"omitted"}`, `"effort":"max"`)
		}
	})
}

func TestMemberOfADroppedObjectGoesWithIt(t *testing.T) {
	pairs(t, w.Messages, w.Messages, func(r *rig) {
		r.ask(`"max_tokens":500,"thinking":{"type":"enabled","budget_tokens":4000,"display":"omitted"}`, hi)
		r.holds(r.sent(), "!thinking")
	})
}

func TestOtherClientsGetCacheBreakpointsAtAnthropic(t *testing.T) {
	pairs(t, "chat responses", w.Messages, func(r *rig) {
		r.ask("", w.Say("system", "s"), hi, callA, outA, callB, outB)
		for _, path := range []string{"system.0", "messages.2.content.0", "messages.4.content.0"} {
			r.equal(w.Parse(r.sent()).Str(path+".cache_control.type"), "ephemeral")
		}
		r.equal(strings.Count(r.sent(), "cache_control"), 3)
	})
}

func TestForcedToolTakesTheProvidersShape(t *testing.T) {
	choices := func(protocol string) []string {
		return by(protocol, []string{`"required"`, `{"type":"function","function":{"name":"f"}}`, `"none"`},
			[]string{`"required"`, `{"type":"function","name":"f"}`, `"none"`},
			[]string{`{"type":"any"}`, `{"type":"tool","name":"f"}`, `{"type":"none"}`})
	}
	allPairs(t, func(r *rig) {
		for i, choice := range choices(r.client) {
			r.ask(r.tools("{}", "f")+`,"tool_choice":`+choice, hi)
			r.holds(r.sent(), `"tool_choice":`+choices(r.upstream)[i])
		}
	})
	allPairs(t, func(r *rig) {
		r.ask(r.tools("{}", "f")+`,"tool_choice":`+choices(r.client)[1], hi)
		r.holds(r.sent(), "!tool_choice")
		r.holds(r.log.String(), "a forced tool choice")
	}, preset("glm"))
}

func TestOutputCapIsClampedAndNamedForTheProvider(t *testing.T) {
	field := func(protocol string) string {
		return by(protocol, `"max_tokens":`, `"max_output_tokens":`, `"max_tokens":`)
	}
	allPairs(t, func(r *rig) {
		r.ask(field(r.client)+"64000", hi)
		r.holds(r.sent(), field(r.upstream)+"8192")
	}, model("m", bridge.Model{MaxOutputTokens: 8192}))
	pairs(t, "", w.Chat, func(r *rig) {
		r.ask(field(r.client)+"99", hi)
		r.holds(r.sent(), `"max_completion_tokens":99`, `!"max_tokens"`)
	}, preset("kimi"))
	pairs(t, "chat responses", w.Messages, func(r *rig) {
		r.ask("", hi)
		r.holds(r.sent(), `"max_tokens":8192`)
	})
}

func TestStructuredOutputIsAskedOfEveryProvider(t *testing.T) {
	format := func(protocol, name string) string {
		return by(protocol, `"response_format":{"type":"json_schema","json_schema":{"name":"`+name+`","schema":{"type":"object"}}}`,
			`"text":{"format":{"type":"json_schema","name":"`+name+`","schema":{"type":"object"}}}`,
			`"output_config":{"format":{"type":"json_schema","schema":{"type":"object"}}}`)
	}
	allPairs(t, func(r *rig) {
		r.ask(format(r.client, "n"), hi)
		r.holds(r.sent(), format(r.upstream, by(r.client, "n", "n", "reply")))
	})
	allPairs(t, func(r *rig) {
		r.ask(format(r.client, "n"), hi)
		r.holds(r.sent(), "!json_schema", by(r.upstream, "json_object", "json_object", "!output_config"))
		r.holds(r.seen()[0].Text, `{"type":"object"}`)
		r.holds(r.log.String(), "the guarantee of a JSON schema")
	}, preset("deepseek"))
}

func TestSamplingAndStopsAreCarriedOrLogged(t *testing.T) {
	pairs(t, "chat anthropic", "", func(r *rig) {
		r.ask(`"temperature":0,`+by(r.client, `"stop":"END"`, "", `"stop_sequences":["END"]`), hi)
		r.holds(r.sent(), `"temperature":0`, by(r.upstream, `"stop":["END"]`, "!END", `"stop_sequences":["END"]`))
		r.holds(r.log.String(), by(r.upstream, "!", "", "!")+"stop sequences")
	})
}

func TestOnlyOlderClaudeModelsGetATemperature(t *testing.T) {
	pairs(t, "", w.Messages, func(r *rig) {
		r.ask(`"model":"claude-sonnet-4-6","temperature":0.5`, hi)
		r.holds(r.sent(), `"temperature":0.5`)
		r.ask(`"model":"claude-opus-5-6","temperature":0.5`, hi)
		r.holds(r.sent(), "!temperature")
		r.holds(r.log.String(), "temperature and top_p")
	})
}

func TestContentThatAProviderLacksIsNotedAndLogged(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.ask(strings.Replace(r.showImage(), r.image(), `{"type":"hologram","data":"BBBB"}`, 1))
		if r.client == r.upstream {
			r.holds(r.sent(), "BBBB")
			return
		}
		r.holds(r.sent(), "Content of type hologram was left out", "!BBBB")
		r.holds(r.log.String(), "content of type hologram")
	})
}

func TestBrokenCharactersAreMended(t *testing.T) {
	allPairs(t, func(r *rig) {
		request := r.request("")
		request.ContentLength = -1
		request.Body = io.NopCloser(strings.NewReader(strings.Replace(w.Request(r.client, "", hi), `"hi"`, `"a\ud83d b\ude00 \ud83d\ude00 `+"\xff\"", 1)))
		r.equal(r.do(request).Code, 200)
		r.equal(r.seen()[0].Text, "a\ufffd b\ufffd 😀 \ufffd")
		r.holds(r.sent(), `!\ud83d `, "!\xff")
	})
}

func TestEscapesInLongTextsAreLeftAsTheyCame(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.ask("", w.Say("user", "<"), callA, w.Result("a", ">"))
		r.holds(r.sent(), `"\u003c"`, `"\u003e"`)
	})
}

func TestWhatCannotBeCarriedIsRefusedByName(t *testing.T) {
	for _, c := range []struct{ client, fields, want string }{
		{w.Chat, `"n":2`, "must be 1"},
		{w.Chat, `"logprobs":true`, "logprobs"},
		{w.Chat, `"messages":[{"role":"robot","content":"x"}]`, "robot"},
		{w.Chat, `"messages":[]`, "needs messages"},
		{w.Chat, `"model":"` + strings.Repeat("x", 5000) + `"`, "model"},
		{w.Responses, `"background":true`, "background"},
		{w.Responses, `"conversation":"c"`, "conversation"},
		{w.Responses, `"input":[{"type":"item_reference","id":"x"}]`, "send the item itself"},
		{w.Responses, `"input":[{"type":"function_call","call_id":"a"}]`, "needs a name"},
		{w.Responses, `"tool_choice":{"type":"allowed_tools"}`, "allowed_tools"},
		{w.Messages, `"max_tokens":"many"`, "must be a number"},
		{w.Messages, `"tools":[{"name":"f","input_schema":3}]`, "not a JSON Schema object"},
	} {
		r := newRig(t, c.client, w.Chat)
		got := r.post(c.fields, hi)
		r.equal(got.Code, 400)
		r.holds(got.Body.String(), c.want, "invalid_request_error")
		r.equal(len(r.requests), 0)
	}
}
