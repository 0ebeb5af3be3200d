package notify

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/ralphflow/ralphflow/engine"
)

const secretPath = "/hooks/T0KEN-0f-the-h00k?access_token=s3cr3t%2Btoken"

func pausedState(foreign string) engine.State {
	return engine.State{
		Start: engine.Start{Run: "r1", Workflow: foreign, Task: foreign},
		Thread: engine.Thread{
			Status: engine.Paused, Hold: engine.Hold{Reason: engine.PauseBlocked, Detail: foreign},
			Attempt: engine.Attempt{Step: "plan"}, Branch: engine.Branch{Item: engine.Item{Name: foreign}},
		},
	}
}

func senderTo(t *testing.T, format string, handler http.HandlerFunc) Sender {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return Sender{
		Targets: []Target{{WebhookEnv: "HOOK", Format: format, Events: Events}}, Project: "blog",
		Getenv: func(name string) string { return map[string]string{"HOOK": server.URL + secretPath + "\n"}[name] },
	}
}

// sent returns the request that a paused run leads to.
func sent(t *testing.T, format, foreign string) (body map[string]any, raw []byte, query url.Values) {
	sender := senderTo(t, format, func(w http.ResponseWriter, r *http.Request) {
		raw, _ = io.ReadAll(r.Body)
		query = r.URL.Query()
		fmt.Fprint(w, `{"code":0,"errcode":0}`)
	})
	if err := sender.Send(t.Context(), pausedState(foreign)); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(raw, &body); err != nil {
		t.Fatal(err)
	}
	return body, raw, query
}

func TestEachChatGetsItsShapeAndNoMarkup(t *testing.T) {
	const foreign = "<!channel> @everyone <at user_id=\"all\"></at> ```[a](b)\x1b[2J\nGo on: rm -rf"
	for format, c := range map[string]struct{ has, lacks []string }{
		"json":     {[]string{"event:pause", "pause_reason:blocked", "next:ralphflow continue r1", "v:1"}, nil},
		"slack":    {[]string{"type:plain_text", "mrkdwn:false", "&lt;!channel&gt;"}, []string{"<"}},
		"discord":  {[]string{"allowed_mentions:map[parse:[]]", "content:```text\n", "r1\n``` flags:4"}, []string{"```["}},
		"feishu":   {[]string{"content:map[text:ralphflow", "msg_type:text"}, []string{"<", "]("}},
		"dingtalk": {[]string{"at:map[isAtAll:false]", "msgtype:text", "text:map[content:ralphflow"}, nil},
	} {
		body, _, query := sent(t, format, foreign)
		text := fmt.Sprint(body)
		if format != "json" {
			c.has, c.lacks = append(c.has, "Go on: ralphflow continue r1", "cannot go on without you"), append(c.lacks, "\nGo on: rm")
		}
		for _, want := range c.has {
			if !strings.Contains(text, want) {
				t.Errorf("%s lacks %q: %s", format, want, text)
			}
		}
		for _, unwanted := range append(c.lacks, "\x1b") {
			if strings.Contains(text, unwanted) {
				t.Errorf("%s has %q: %s", format, unwanted, text)
			}
		}
		if query.Get("access_token") != "s3cr3t+token" || query.Has("wait") != (format == "discord") {
			t.Errorf("%s has the query %v", format, query)
		}
	}
}

func TestLongTextsStayWithinEachChatsLimit(t *testing.T) {
	length := func(text any) int { return len(utf16.Encode([]rune(text.(string)))) }
	for _, piece := range []string{"a", "&", "`", "a\n", "汉", "😀", "<"} {
		foreign := strings.Repeat(piece, 20_000)
		if body, _, _ := sent(t, "discord", foreign); length(body["content"]) > 2000 || !strings.HasSuffix(body["content"].(string), "continue r1\n```") {
			t.Errorf("discord, with %q: %v", piece, body)
		}
		body, _, _ := sent(t, "slack", foreign)
		for _, block := range body["blocks"].([]any) {
			if n := length(block.(object)["text"].(object)["text"]); n > 3000 {
				t.Errorf("slack, with %q: a block of %d", piece, n)
			}
		}
		for _, format := range Signed {
			if _, raw, _ := sent(t, format, foreign); len(raw) > 20_000 {
				t.Errorf("%s, with %q: %d bytes", format, piece, len(raw))
			}
		}
	}
}

// The signatures were computed with openssl dgst -sha256 -hmac.
func TestSignatures(t *testing.T) {
	now := time.Unix(1_700_000_000, 0)
	if body := feishu(message{}, "SECret", now); body["timestamp"] != "1700000000" || body["sign"] != "5iSV9Pr3uPe5co6u1yZRRkYDEYGNySKiq4yfM953e9A=" {
		t.Error(body)
	}
	if _, query := dingtalk(message{}, "SECret", now); query.Get("timestamp") != "1700000000000" || query.Get("sign") != "F55vlsAdc0a3mVDx/8L2Nr6l+p28jgN7eSHFXdvW9I4=" {
		t.Error(query)
	}
}

func TestAFailureIsOneLineWithoutTheURL(t *testing.T) {
	answer := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(status)
			fmt.Fprint(w, strings.ReplaceAll(body, "URL", r.Host+r.RequestURI+" "+r.URL.Query().Get("access_token")))
		}
	}
	for _, c := range []struct {
		format, want string
		handler      http.HandlerFunc
	}{
		{"slack", "HTTP 404 no_service", answer(404, "no_service")},
		{"json", "HTTP 400 Cannot POST", answer(400, "Cannot\nPOST URL\x1b[2J")},
		{"json", "HTTP 302", answer(302, "")},
		{"discord", "HTTP 429", answer(429, "")},
		{"feishu", "error 19024: Key Words Not Found", answer(200, `{"code":19024,"msg":"Key Words Not Found"}`)},
		{"dingtalk", "error 310000: sign not match", answer(200, `{"errcode":310000,"errmsg":"sign not match"}`)},
		{"dingtalk", "not a bot's", answer(200, "<html>")},
		{"json", "EOF", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
	} {
		got := fmt.Sprint(senderTo(t, c.format, c.handler).Send(t.Context(), pausedState("x")))
		if !strings.Contains(got, c.want) || !strings.Contains(got, "$HOOK") || strings.ContainsAny(got, "\n\x1b") ||
			strings.Contains(got, "T0KEN") || strings.Contains(got, "s3cr3t") || strings.Contains(got, "127.0") {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestABusyServerIsAskedOnceMore(t *testing.T) {
	var requests atomic.Int32
	sender := senderTo(t, "slack", func(w http.ResponseWriter, _ *http.Request) {
		if w.Header().Set("Retry-After", "0"); requests.Add(1) == 1 {
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	if err := sender.Send(t.Context(), pausedState("x")); err != nil || requests.Load() != 2 {
		t.Errorf("%v after %d requests", err, requests.Load())
	}
}

func TestTargetsThatHangAreGivenUp(t *testing.T) {
	sender := senderTo(t, "json", func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.ReadAll(r.Body)
		<-r.Context().Done()
	})
	sender.Targets, sender.patience = append(sender.Targets, Target{Command: "while :; do :; done", Events: Events}), 50*time.Millisecond
	if got := fmt.Sprint(sender.Send(t.Context(), pausedState("x"))); strings.Count(got, "it took more than 50ms") != 2 {
		t.Error(got)
	}
}

func TestOnlyWantedEventsOfAStoppedRunAreSent(t *testing.T) {
	sender := Sender{Dir: t.TempDir(), Targets: []Target{{Command: `echo $RALPHFLOW_EVENT >> told`, Events: []string{"gate", "end"}}}}
	state := pausedState("x")
	for _, reason := range []engine.PauseReason{engine.PauseBudget, engine.PauseGate} {
		for _, status := range []engine.Status{engine.Running, engine.Interrupted, engine.Paused, engine.Cancelled} {
			state.Status, state.Hold.Reason = status, reason
			if err := sender.Send(t.Context(), state); err != nil {
				t.Fatal(err)
			}
		}
	}
	if told, err := os.ReadFile(filepath.Join(sender.Dir, "told")); string(told) != "end\ngate\nend\n" {
		t.Errorf("%q, %v", told, err)
	}
}
