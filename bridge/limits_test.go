package bridge_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	w "github.com/ralphflow/ralphflow/internal/wiretest"
)

func TestKeysStayOnTheirOwnSide(t *testing.T) {
	allPairs(t, func(r *rig) {
		leak := `{"type":"error","error":{"code":"` + providerKey + `","message":"bad key ` + providerKey + `"}}`
		r.answer(raw(400, leak), raw(401, leak), breaksOff(hello, "data: "+leak+"\n\n"), raw(200, "<p>"+providerKey))
		for range 4 {
			request := r.request("", w.Say("user", "my key is "+providerKey))
			for _, name := range []string{"X-Api-Key", "Anthropic-Api-Key", "Anthropic-Auth-Token", "Cookie"} {
				request.Header.Set(name, clientKey)
			}
			request.URL.RawQuery = "key=" + clientKey
			r.holds(r.do(request).Body.String(), "[key]", "!"+providerKey)
		}
		for _, request := range r.requests {
			r.holds(w.JSON(request.Header)+request.URL.String(), providerKey, "!"+clientKey)
		}
		r.holds(r.traces[0], "received {", "my key is [key]")
		r.holds(r.traces[1], "forwarded {", "my key is [key]")
		r.holds(fmt.Sprint(r.log.String(), r.traces, r.calls), "bad key [key]", "!"+providerKey, "!"+clientKey)
	})
}

func TestKeyInTheWrongFieldIsNotLogged(t *testing.T) {
	r := newRig(t, w.Chat, w.Chat)
	for _, fields := range []string{`"model":"KEY"`, `"model":"KEY/m"`, `"messages":[{"role":"KEY"}]`, r.tools("3", "KEY")} {
		r.post(strings.ReplaceAll(fields, "KEY", providerKey), hi)
	}
	r.holds(fmt.Sprint(r.log.String(), r.traces, r.calls), "[key]", "!"+providerKey)
}

type blanks struct{}

func (blanks) Read(p []byte) (int, error) { return len(p), nil }

func TestBadBodiesAreRefusedInTheClientsProtocol(t *testing.T) {
	for _, client := range w.Protocols {
		r := newRig(t, client, w.Chat)
		send := func(body io.Reader, length int64, status int, want string) {
			request := r.request("")
			request.Body, request.ContentLength = io.NopCloser(body), length
			got := r.do(request)
			r.equal(got.Code, status)
			r.holds(got.Body.String(), want, by(client, `{"error":{`, `{"error":{`, `{"type":"error"`))
		}
		send(iotest.ErrReader(io.ErrNoProgress), 65<<20, 413, "over 64 MiB")
		send(iotest.ErrReader(io.ErrUnexpectedEOF), 10, 408, "cut off")
		send(strings.NewReader(`{"a":`+strings.Repeat("[", 100_000)), -1, 400, "levels deep")
		for _, body := range []string{"", "[]", `{"model":`, "{} {}"} {
			send(strings.NewReader(body), int64(len(body)), 400, "cannot be read")
		}
		if client == w.Chat {
			send(blanks{}, -1, 413, "over 64 MiB")
			send(strings.NewReader(`{"a":[`+strings.Repeat("0,", 1_000_000)+"0]}"), -1, 400, "values")
		}
		request := r.request("", hi)
		request.Header.Set("Content-Encoding", "zstd")
		r.equal(r.do(request).Code, 415)
		r.equal(len(r.requests), 0)
	}
}

func TestPathsAreForgivenOrExplained(t *testing.T) {
	r := newRig(t, w.Messages, w.Chat)
	for path, want := range map[string]int{"/messages": 200, "/v1/v1/messages/": 200, "/v1/embeddings": 404, "/v1/models": 405} {
		request := r.request("", hi)
		request.URL.Path = path
		r.equal(r.do(request).Code, want)
	}
}

func TestTokensAreCountedWithoutAProvider(t *testing.T) {
	r := newRig(t, w.Messages, w.Chat)
	body := w.Request(w.Messages, "", w.Say("user", strings.Repeat("word", 1000)))
	got := r.do(httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/v1/messages/count_tokens?beta=true", strings.NewReader(body)))
	r.equal(w.Parse(got.Body.String()).Int("input_tokens")/100, 10)
	r.equal(len(r.requests), 0)
}

// pipeListener hands a server connections that are in memory.
type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, ok := <-l; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}
func (l pipeListener) Close() error   { close(l); return nil }
func (l pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

func TestSlowClientsAreLetGo(t *testing.T) {
	body := w.Request(w.Chat, "", hi)
	for name, sent := range map[string]string{"one that stops sending": body[:5], "one that does not read": body} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t, w.Chat, w.Chat)
				r.answer(says(w.Reply{Items: []w.Item{w.Say("text", strings.Repeat("x", 1<<17))}}))
				ended, listener := make(chan bool, 1), make(pipeListener)
				server := &http.Server{Handler: http.HandlerFunc(func(writer http.ResponseWriter, request *http.Request) {
					r.handler.ServeHTTP(writer, request)
					ended <- true
				})}
				go func() { _ = server.Serve(listener) }() // It ends with Close.
				defer server.Close()
				client, conn := net.Pipe()
				defer client.Close()
				listener <- conn
				fmt.Fprintf(client, "POST /v1/chat/completions HTTP/1.1\r\nHost: h\r\nContent-Length: %d\r\n\r\n%s", len(body), sent)
				select {
				case <-ended:
				case <-time.After(time.Hour):
					t.Error("the request is still held")
				}
			})
		})
	}
}

func TestWhatEveryToolWouldRepeatIsBounded(t *testing.T) {
	long := strings.Repeat("n", 300)
	r := newRig(t, w.Responses, w.Chat, preset("kimi"))
	r.equal(r.post(`"tools":[{"type":"namespace","name":"`+long+`","tools":[]}]`, hi).Code, http.StatusBadRequest)
	r.ask(r.tools(`{"properties":{"p":{"type":"`+long+`","anyOf":[{},{}]}}}`, "f"), hi)
	r.equal(strings.Count(r.sent(), long), 1)
}
