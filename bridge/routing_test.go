package bridge_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ralphflow/ralphflow/bridge"
	w "github.com/ralphflow/ralphflow/internal/wiretest"
	"github.com/ralphflow/ralphflow/llm"
)

func (r *rig) sentModels() string {
	names := make([]string, len(r.bodies))
	for i, body := range r.bodies {
		names[i] = w.Parse(body).Str("model")
	}
	return strings.Join(names, " ")
}

func TestAliasIsResolvedOnceAndEchoed(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.equal(r.ask(`"model":"m[1m]"`, hi).Model, "m[1m]")
		r.equal(r.sentModels(), "real")
	}, model("real", bridge.Model{Model: "again"}))
}

func TestVersionIsNeitherDoubledNorForced(t *testing.T) {
	for base, want := range map[string]string{"": "/v1", "/v1/": "/v1", "/api/paas/v4": "/api/paas/v4"} {
		pairs(t, w.Chat, "", func(r *rig) {
			r.ask("", hi)
			r.equal(r.requests[0].URL.Path, by(r.upstream, want+"/chat/completions", want+"/responses", strings.TrimSuffix(want, "/v1")+"/v1/messages"))
		}, provider(func(p *bridge.Provider) { p.BaseURL += base }))
	}
}

func TestExactNameWinsAndThenTheLongestGlob(t *testing.T) {
	r := newRig(t, w.Chat, w.Chat, model("a*", bridge.Model{Model: "short"}), model("a*-mini*", bridge.Model{Model: "long"}), model("a-mini", bridge.Model{Model: "exact"}))
	for _, name := range []string{"a/b", "a4-mini-2", "a-mini", "other"} {
		r.ask(`"model":"`+name+`"`, hi)
	}
	r.equal(r.sentModels(), "short long exact other")
}

func TestCatchAllLeavesAProvidersOwnNamesAlone(t *testing.T) {
	r := newRig(t, w.Chat, w.Chat, model("*", bridge.Model{Model: "any"}), model("p/big*", bridge.Model{Model: "mapped"}), model("x[1m]", bridge.Model{Model: "long"}))
	for _, name := range []string{"org/name", "p/own", "p/bigger", "x[1m]"} {
		r.ask(`"model":"`+name+`"`, hi)
	}
	r.equal(r.sentModels(), "any own mapped long")
}

func TestReplyToNoNameNamesTheDefaultModel(t *testing.T) {
	pairs(t, "", w.Chat, func(r *rig) {
		r.equal(r.ask(`"model":""`, hi).Model, "p/real")
	}, func(c *bridge.Config) { c.DefaultModel = "m" })
}

func TestConversationIsNamedByAHeaderOrTheCacheKey(t *testing.T) {
	r := newRig(t, w.Responses, w.Chat)
	request := r.request(`"prompt_cache_key":"k"`, hi)
	request.Header.Set("Session-Id", "s")
	r.do(request)
	r.ask(`"prompt_cache_key":"k"`, hi)
	r.equal(r.calls[0].Conversation+r.calls[1].Conversation, "sk")
}

func TestChangedValuesAreLogged(t *testing.T) {
	r := newRig(t, w.Chat, w.Messages, model("m", bridge.Model{MaxOutputTokens: 50}))
	r.ask(`"temperature":1.7,"max_tokens":99`, hi)
	r.holds(r.log.String(), "a temperature above 1", "the output cap")
}

func TestFirstRuleThatFitsChoosesTheModel(t *testing.T) {
	pairs(t, "", w.Chat, func(r *rig) {
		r.ask(r.showImage() + "," + r.tools("{}", "f", "g"))
		r.ask(r.tools("{}", "f", "g"), hi)
		r.ask("", w.Say("user", strings.Repeat("word ", 3000)))
		r.ask(`"model":"tiny-1"`, hi)
		r.ask(r.tools("{}", "f"), hi)
		r.equal(r.sentModels(), "eyes hands long cheap real")
	}, func(c *bridge.Config) {
		c.Rules = []bridge.Rule{{Images: true, Model: "p/eyes"}, {MinTools: 2, Model: "p/hands"}, {MinTokens: 3000, Model: "p/long"}, {Requested: "tiny-*", Model: "p/cheap"}}
	})
}

func TestMakersNamesGoToTheDefaultModel(t *testing.T) {
	r := newRig(t, w.Chat, w.Chat, model("claude-haiku*", bridge.Model{Model: "small"}), func(c *bridge.Config) { c.DefaultModel = "m" })
	for _, name := range []string{"gpt-6.3-astra", "claude-opus-5-6[1m]", "", "claude-haiku-4-5", "gpt-oss"} {
		r.ask(`"model":"`+name+`"`, hi)
	}
	r.equal(r.sentModels(), "real real real small gpt-oss")
}

func TestMakersNameGoesToTheMakerWhenThatIsSetUp(t *testing.T) {
	r := newRig(t, w.Chat, w.Chat, func(c *bridge.Config) { c.Providers["anthropic"] = bridge.Provider{APIKeyEnv: "P_KEY"} })
	r.ask(`"model":"claude-opus-5-6"`, hi)
	r.equal(r.sentModels()+" "+spoken(r.requests[0]), "claude-opus-5-6 anthropic")
}

func withFallback(c *bridge.Config) {
	c.Providers["q"] = bridge.Provider{BaseURL: "http://q.test", Protocol: w.Messages, Retries: new(0)}
	c.Models["m"] = bridge.Model{Provider: "p", Model: "real", Fallback: []string{"kimi/keyless", "q/spare"}}
}

func TestFallbackAnswersWhenTheModelCannotBeHad(t *testing.T) {
	for _, status := range []int{401, 402, 429, 500} {
		allPairs(t, func(r *rig) {
			r.answer(raw(status, "no"), says(hello))
			r.equal(w.Outline(r.ask("", hi).Items), "text hello")
			r.equal(r.sentModels(), "real spare")
			r.equal(r.calls[0].Err != nil && r.calls[1].Err == nil && r.calls[1].Provider == "q", true)
			r.holds(w.JSON(r.requests[1].Header), "!"+providerKey)
		}, withFallback)
	}
}

func TestBadRequestGetsNoFallback(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.answer(raw(400, "no"))
		r.fails(400, "", hi)
		r.equal(r.sentModels(), "real")
	}, withFallback)
}

func TestNothingIsTriedAgainOnceOutputHasReachedTheClient(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.answer(breaksOff(w.Reply{Items: []w.Item{w.Say("text", "lost")}}, ""), says(hello))
		if r.stream {
			r.fails(200, "", hi)
			r.equal(r.sentModels(), "real")
			return
		}
		r.equal(w.Outline(r.ask("", hi).Items), "text hello")
	}, withFallback)
}

func TestStreamInProcessFallsBackOnlyBeforeOutput(t *testing.T) {
	for _, upstream := range w.Protocols {
		r := newRig(t, "", upstream, withFallback)
		r.answer(raw(503, "no"), says(hello), breaksOff(hello, ""))
		req := &llm.Request{Model: "m", Input: []llm.Item{llm.NewMessage(llm.User, "hi")}}
		response, err := llm.Collect(r.bridge.Stream(t.Context(), req))
		if err != nil {
			t.Fatal(err)
		}
		r.equal(response.Model+" "+response.Output[0].Text(), "q/spare hello")
		_, err = llm.Collect(r.bridge.Stream(t.Context(), req))
		r.equal(err != nil, true)
		r.equal(r.sentModels(), "real spare real")
	}
}

// bubbles runs a test for each client and upstream, streaming, on a fake clock.
func bubbles(t *testing.T, test func(*rig), options ...option) {
	t.Helper()
	for _, client := range w.Protocols {
		for _, upstream := range w.Protocols {
			t.Run(client+" to "+upstream, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					r := newRig(t, client, upstream, options...)
					r.stream = true
					test(r)
				})
			})
		}
	}
}

var retrying = provider(func(p *bridge.Provider) { p.Retries = nil })

func TestRetryWaitsAsLongAsTheProviderAsks(t *testing.T) {
	bubbles(t, func(r *rig) {
		open := time.Now().Add(7 * time.Second)
		r.answer(func(request *http.Request) *http.Response {
			if time.Now().Before(open) {
				return raw(429, "", "Retry-After", "7")(request)
			}
			return says(hello)(request)
		})
		r.ask("", hi)
		r.equal(len(r.requests), 2)
		r.equal(len(r.calls), 1)
	}, retrying)
}

func TestOnlyHopefulRequestsAreRetried(t *testing.T) {
	bubbles(t, func(r *rig) {
		r.answer(raw(400, "no"), raw(429, `{"error":{"code":"1113"}}`), raw(500, "no"))
		r.equal(r.post("", hi).Header().Get("X-Should-Retry"), "false")
		r.holds(r.fails(by(r.client, 429, 429, 402), "", hi), by(r.client, "insufficient_quota", "insufficient_quota", "billing_error"))
		r.equal(len(r.requests), 2)
		r.fails(500, "", hi)
		r.equal(len(r.requests), 5)
	}, retrying)
}

func TestModelsAreListedInTheClientsShape(t *testing.T) {
	r := newRig(t, w.Chat, w.Chat, model("a*", bridge.Model{}), func(c *bridge.Config) { c.DefaultModel = "p/usual" })
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/v1/models", nil)
	r.holds(r.do(request).Body.String(), `"object":"list"`, `{"id":"p/usual","object":"model"`, `{"id":"m",`, "!*")
	request.Header.Set("Anthropic-Version", "2023-06-01")
	r.holds(r.do(request).Body.String(), `"type":"model"`, `"has_more":false,"first_id":"p/usual","last_id":"m"`)
	r.equal(len(r.requests), 0)
}

func TestListModelsAsksTheProvider(t *testing.T) {
	for _, upstream := range w.Protocols {
		r := newRig(t, "", upstream)
		r.answer(raw(200, `{"data":[{"id":"a","created":1.7e9,"permission":"all"},{"id":"models/b"}]}`), raw(401, "bad key "+providerKey), raw(200, "<html>"), raw(200, `{"error":"no"}`))
		ids, err := r.bridge.ListModels(t.Context(), "p")
		r.equal(err, nil)
		r.equal(strings.Join(ids, " ")+" "+r.requests[0].URL.Path, "a b /v1/models")
		for _, want := range []string{"check P_KEY", "not a list of models", "not a list of models"} {
			_, err := r.bridge.ListModels(t.Context(), "p")
			failure, ok := errors.AsType[*llm.Error](err)
			if !ok {
				t.Fatalf("got %v, want %q", err, want)
			}
			r.holds(failure.Message, want, "!"+providerKey)
		}
	}
}

func TestSwapChangesRoutesAndKeepsStoredResponses(t *testing.T) {
	r := newRig(t, w.Responses, w.Chat)
	first := r.ask("", hi)
	r.handler.Swap(r.newBridge(model("m", bridge.Model{Model: "newer"})))
	r.ask(after(first), hi)
	r.equal(r.sentModels(), "real newer")
	r.equal(w.Outline(r.seen()), "user hi | text hello | user hi")
}
