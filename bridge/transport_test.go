package bridge

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/ralphflow/ralphflow/llm"
)

func keyedAt(baseURL string) Config {
	return Config{Getenv: keys("KEY"), Providers: providers{"mine": {BaseURL: baseURL, APIKeyEnv: "KEY"}}}
}

func TestRedirectOffTheHostIsNotFollowed(t *testing.T) {
	for _, location := range []string{"https://other.test/v1", "https://sub.llm.test/v1", "https://llm.test:8443/v1", "http://llm.test/v1"} {
		b, s := serve(t, keyedAt("https://llm.test"), status(307, "", "Location", location))
		expectIn(t, mustFail(t, b, "m", llm.InvalidRequest).Message, "redirect to "+location)
		s.expectRequests(t, 1)
	}
}

func TestRedirectOnTheHostIsFollowed(t *testing.T) {
	b, s := serve(t, keyedAt("https://llm.test"), status(308, "", "Location", "/v2"), status(200, wholeReply))
	mustAnswer(t, b, greeting("m"))
	expectIn(t, s.bodies[1], "hello")
}

func TestSecretsInTheBaseURLAreNotShown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		refuse := func(*http.Request) (*http.Response, error) { return nil, errors.New("refused") }
		b, _ := serve(t, keyedAt("https://secret:secret@llm.test/v1?token=secret"), refuse)
		failure := mustFail(t, b, "m", llm.Unavailable)
		expectIn(t, failure.Message, "https://llm.test/v1/chat/completions: refused")
		if strings.Contains(failure.Error(), "secret") {
			t.Errorf("got %v", failure)
		}
	})
}

func TestDefaultClientServesConcurrentStreams(t *testing.T) {
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json") // Mislabelled, as some servers do.
		fmt.Fprint(w, wholeReply)
	}))
	defer upstream.Close()
	b := mustNew(t, keyedAt(upstream.URL))
	var streams sync.WaitGroup
	for range 8 {
		streams.Go(func() { mustAnswer(t, b, greeting("m")) })
	}
	streams.Wait()
}

func TestUntrustedCertificateIsNoOutage(t *testing.T) {
	upstream := httptest.NewUnstartedServer(http.NotFoundHandler())
	upstream.Config.ErrorLog = log.New(io.Discard, "", 0)
	upstream.StartTLS()
	defer upstream.Close()
	expectIn(t, mustFail(t, mustNew(t, keyedAt(upstream.URL)), "m", llm.InvalidRequest).Message, "certificate")
}

func TestProxyComesFromTheGivenEnvironment(t *testing.T) {
	proxy := proxyFrom(env{"https_proxy": localURL, "NO_PROXY": "direct.test"}.get)
	for host, want := range map[string]string{"llm.test": localURL, "direct.test": "<nil>"} {
		got, err := proxy(httptest.NewRequest(http.MethodPost, "https://"+host, nil))
		if err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s: got %v, %v", host, got, err)
		}
	}
}
