package bridge_test

import (
	"slices"
	"testing"

	"github.com/ralphflow/ralphflow/bridge"
	w "github.com/ralphflow/ralphflow/internal/wiretest"
)

// followUp has the model say items that end in callA, and returns the client's next conversation.
func (r *rig) followUp(items ...w.Item) []w.Item {
	r.Helper()
	r.answer(calling(items...), says(hello))
	return slices.Concat([]w.Item{hi}, r.ask("", hi).Items, []w.Item{outA})
}

var signed = []w.Item{{Kind: "thought", Text: "r", Signature: "SIG1"}, callA}

func TestSignedReasoningSurvivesTheClientAndARestart(t *testing.T) {
	allPairs(t, func(r *rig) {
		next := r.followUp(signed...)
		r.handler = bridge.NewHandler(r.newBridge(), bridge.HandlerOptions{})
		r.ask("", next...)
		r.equal(w.Outline(r.seen()), "user hi | thought r #SIG1 | call a f {} | result a ok")
	})
}

func TestEncryptedReasoningIsReplayedInOrder(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.ask("", r.followUp(signed[0], w.Item{Kind: "thought", Signature: "SIG2"}, callA)...)
		r.equal(w.Outline(r.seen()), "user hi | thought r #SIG1 | thought #SIG2 | call a f {} | result a ok")
	})
}

func TestPlainReasoningGoesBackWithItsCall(t *testing.T) {
	pairs(t, "", "chat anthropic", func(r *rig) {
		r.ask("", r.followUp(w.Say("thought", "r"), callA)...)
		r.equal(w.Outline(r.seen()), "user hi | thought r | call a f {} | result a ok")
	})
}

func TestSignatureNeverReachesAnotherIssuer(t *testing.T) {
	for _, other := range w.Protocols {
		allPairs(t, func(r *rig) {
			next := r.followUp(signed[0], w.Item{Kind: "call", ID: "a", Name: "f", Text: "{}", Signature: "SIG2"})
			for _, name := range []string{"p/sibling", "q/real"} {
				r.ask(`"model":"`+name+`"`, next...)
				r.holds(r.sent(), "!SIG", "!rf1:")
				r.holds(w.Outline(r.seen()), "call a f {} | result a ok")
			}
			r.holds(r.log.String(), "another model's reasoning signature")
		}, func(c *bridge.Config) { c.Providers["q"] = bridge.Provider{BaseURL: "http://q.test", Protocol: other} })
	}
}

func TestSignatureThatTheBridgeDidNotIssueGoesNowhere(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.ask("", hi, signed[0], callA, outA)
		r.holds(r.sent(), "!SIG1")
	})
}

func TestGeminiSignatureReturnsOnItsCall(t *testing.T) {
	pairs(t, "", w.Chat, func(r *rig) {
		r.ask("", append(r.followUp(w.Item{Kind: "call", ID: "a", Name: "f", Text: "{}", Signature: "S"}), callB, outB)...)
		r.equal(w.Outline(r.seen()), "user hi | call a f {} #S | result a ok | call b f {} #skip_thought_signature_validator | result b ok")
	}, preset("gemini"))
}

func TestKimiGetsItsOwnCallIDsBack(t *testing.T) {
	pairs(t, "", "", func(r *rig) {
		r.answer(calling(w.Call("f:0", "f", "{}")), says(hello))
		reply := r.ask("", hi)
		id := reply.Shown()[0].ID
		r.holds(id, "!:")
		r.ask("", slices.Concat([]w.Item{hi}, reply.Items, []w.Item{w.Result(id, "ok")})...)
		r.equal(w.Outline(r.seen()), "user hi | call f:0 f {} | result f:0 ok")
	}, preset("kimi"))
}

func TestPlaceholderReasoningGoesOnlyWhereItIsRequired(t *testing.T) {
	for name, want := range map[string]string{"deepseek": "thought   | ", "kimi": ""} {
		pairs(t, "", "chat anthropic", func(r *rig) {
			for _, turn := range [][]w.Item{{callA}, {{Kind: "thought", Signature: "foreign"}, callA}} {
				r.ask("", slices.Concat([]w.Item{hi}, turn, []w.Item{outA})...)
				r.equal(w.Outline(r.seen()), "user hi | "+want+"call a f {} | result a ok")
			}
		}, preset(name))
	}
}

func TestThinkingBudgetStaysBelowTheCap(t *testing.T) {
	pairs(t, "", w.Messages, func(r *rig) {
		r.ask(by(r.client, `"max_tokens":2000,"reasoning_effort":"high"`, `"max_output_tokens":2000,"reasoning":{"effort":"high"}`,
			`"max_tokens":2000,"thinking":{"type":"enabled","budget_tokens":4000}`), hi)
		r.holds(r.sent(), `"max_tokens":2000`, `"thinking":{"type":"enabled","budget_tokens":1024}`)
	}, model("m", bridge.Model{Model: "claude-haiku-4-5"}))
}

func TestBudgetBecomesAnEffortForModelsThatRefuseOne(t *testing.T) {
	pairs(t, w.Messages, w.Messages, func(r *rig) {
		r.ask(`"model":"claude-opus-4-7","thinking":{"type":"enabled","budget_tokens":2000}`, hi)
		r.holds(r.sent(), `"thinking":{"type":"adaptive"}`, `"effort":"low"`)
	})
}

func TestThinkingSwitchIsChosenByProvider(t *testing.T) {
	for name, want := range map[string]string{
		"qwen": `"enable_thinking":true`, "deepseek": `"thinking":{"type":"enabled"}`,
		"openrouter": `"reasoning":{"enabled":true,"effort":"low"}`, "gemini": `"reasoning_effort":"low"`,
	} {
		pairs(t, "", w.Chat, func(r *rig) {
			r.ask(by(r.client, `"reasoning_effort":"low"`, `"reasoning":{"effort":"low"}`, `"thinking":{"type":"enabled","budget_tokens":2000}`), hi)
			r.holds(r.sent(), want)
		}, preset(name))
	}
}
