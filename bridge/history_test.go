package bridge_test

import (
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/bridge"
	w "github.com/ralphflow/ralphflow/internal/wiretest"
)

var (
	callA, callB = w.Call("a", "f", "{}"), w.Call("b", "f", "{}")
	outA, outB   = w.Result("a", "ok"), w.Result("b", "ok")
)

func TestHistoryIsRepairedForEveryProvider(t *testing.T) {
	for name, c := range map[string]struct {
		items []w.Item
		want  string
	}{
		"parallel calls stay one turn":              {[]w.Item{callA, callB, outB, outA}, "call a f {} | call b f {} | result a ok | result b ok"},
		"a message waits until after the results":   {[]w.Item{callA, callB, outA, w.Say("user", "x"), outB}, "call a f {} | call b f {} | result a ok | result b ok | user x"},
		"text stays with its calls":                 {[]w.Item{callA, w.Say("text", "x"), outA}, "text x | call a f {} | result a ok"},
		"an interrupted call is answered":           {[]w.Item{callA, hi}, "call a f {} | result a This call was aborted before it returned a result. | user hi"},
		"an orphan result becomes user text":        {[]w.Item{w.Result("z", "ok")}, "user Result of tool call z:\nok"},
		"a result with no id becomes user text":     {[]w.Item{w.Result("", "ok")}, "user Result of tool call:\nok"},
		"the last of two results counts":            {[]w.Item{callA, outA, w.Result("a", "later")}, "call a f {} | result a later"},
		"user text does not overtake a result":      {[]w.Item{callA, outA, w.Say("user", "x")}, "call a f {} | result a ok | user x"},
		"a turn of calls has no empty text":         {[]w.Item{w.Say("text", ""), callA, outA}, "call a f {} | result a ok"},
		"empty arguments become an object":          {[]w.Item{w.Call("a", "f", ""), outA}, "call a f {} | result a ok"},
		"illegal and recurring ids are made unique": {[]w.Item{w.Call("f:0", "f", "{}"), w.Result("f:0", "1"), w.Call("f:0", "f", "{}"), w.Result("f:0", "2")}, "call f_0_1 f {} | result f_0_1 1 | call f_0_2 f {} | result f_0_2 2"},
	} {
		t.Run(name, func(t *testing.T) {
			allPairs(t, func(r *rig) {
				r.ask("", append([]w.Item{hi}, c.items...)...)
				r.equal(w.Outline(r.seen()), "user hi | "+c.want)
			})
		})
	}
}

func TestDeveloperMessageBetweenCallAndResultComesAfter(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.ask("", hi, callA, w.Say("developer", "x"), outA)
		r.equal(w.Outline(r.seen()), "user hi | call a f {} | result a ok | "+r.lateRole()+" x")
	}, preset("minimax"))
}

func (r *rig) lateRole() string { return by(r.upstream, "user", "system", "user") }

func TestDeveloperRoleGoesOnlyWhereItExists(t *testing.T) {
	for name, want := range map[string]string{"deepseek": "system", "openrouter": "developer"} {
		pairs(t, "chat responses", "chat responses", func(r *rig) {
			r.ask("", w.Say("developer", "x"), hi)
			r.equal(w.Outline(r.seen()), want+" x | user hi")
		}, preset(name))
	}
}

func TestLateSystemMessageLeavesThePrefixAlone(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.ask("", w.Say("system", "s"), hi, w.Say("system", "x"))
		r.equal(w.Outline(r.seen()), "system s | user hi | "+r.lateRole()+" x")
	})
}

func TestResponsesShorthandIsAMessage(t *testing.T) {
	pairs(t, w.Responses, "", func(r *rig) {
		for _, input := range []string{`"hi"`, `[{"role":"user","content":"hi"}]`} {
			r.ask(`"instructions":"s","input":` + input)
			r.equal(w.Outline(r.seen()), "system s | user hi")
		}
	})
}

func TestBillingLineGoesOnlyToAnthropic(t *testing.T) {
	const system = `"system":[{"type":"text","text":"x-anthropic-billing-header: cch=1"},{"type":"text","text":"s"}]`
	pairs(t, w.Messages, "", func(r *rig) {
		r.ask(system, hi)
		r.equal(r.seen()[0].Text, by(r.upstream, "s", "s", "x-anthropic-billing-header: cch=1s"))
	})
	pairs(t, w.Messages, "", func(r *rig) {
		r.ask(`"system":"x-anthropic-billing-header: cch=1\ns"`, hi)
		r.equal(w.Outline(r.seen()), "system s | user hi")
	}, preset("deepseek"))
}

func (r *rig) image() string {
	return by(r.client, `{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}`,
		`{"type":"input_image","image_url":"data:image/png;base64,AAAA"}`,
		`{"type":"image","source":{"type":"base64","media_type":"image/png","data":"AAAA"}}`)
}

func (r *rig) showImage() string {
	return by(r.client, `"messages"`, `"input"`, `"messages"`) + `:[{"role":"user","content":[` + r.image() + `]}]`
}

func TestImagesReachEveryProvider(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.ask(r.showImage())
		r.holds(r.sent(), by(r.upstream, `"image_url":{"url":"data:image/png;base64,AAAA"`,
			`"image_url":"data:image/png;base64,AAAA"`, `{"type":"base64","media_type":"image/png","data":"AAAA"}`))
	})
}

func TestToolImageIsNeverSentAsText(t *testing.T) {
	allPairs(t, func(r *rig) {
		body := w.Request(r.client, "", hi, callA, callB, w.Result("a", "IMAGE"), outB)
		r.ask(strings.Replace(body[1:len(body)-1], `"IMAGE"`, "["+r.image()+"]", 1))
		r.equal(w.Outline(r.seen()[3:]), by(r.upstream,
			"result a [An image, which follows the tool results.] | result b ok | user The images from tool call a:<image_url>",
			"result a <input_image> | result b ok", "result a <image> | result b ok"))
	})
}

func TestTextOnlyModelGetsANoteForAnImage(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.ask(r.showImage())
		r.holds(r.sent(), "An image was left out", "!AAAA")
		r.holds(r.log.String(), `what="an image"`)
	}, model("m", bridge.Model{TextOnly: true}))
}

func TestRefusedImageIsReplacedAndSentAgain(t *testing.T) {
	allPairs(t, func(r *rig) {
		r.answer(raw(400, `{"error":{"message":"unknown variant image_url"}}`), says(hello))
		r.ask(r.showImage())
		r.holds(r.bodies[0], "AAAA")
		r.holds(r.bodies[1], "An image was left out", "!AAAA")
	})
}
