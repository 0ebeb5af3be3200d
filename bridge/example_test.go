package bridge_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/llm"
)

// exampleProvider stands for any server of Chat Completions.
func exampleProvider() *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, `data: {"choices":[{"delta":{"content":"Hello."},"finish_reason":"stop"}]}`+"\n\ndata: [DONE]\n\n")
	}))
}

func ExampleBridge_Stream() {
	provider := exampleProvider()
	defer provider.Close()
	b, err := bridge.New(bridge.Config{Providers: map[string]bridge.Provider{"mine": {BaseURL: provider.URL}}})
	if err != nil {
		panic(err)
	}
	reply, err := llm.Collect(b.Stream(context.Background(), &llm.Request{Model: "mine/small", Input: []llm.Item{llm.NewMessage(llm.User, "Greet me.")}}))
	if err != nil {
		panic(err)
	}
	fmt.Println(reply.Output[0].Text())
	// Output: Hello.
}

// A client of Anthropic's API gets a model that speaks Chat Completions.
func ExampleNewHandler() {
	provider := exampleProvider()
	defer provider.Close()
	b, err := bridge.New(bridge.Config{Providers: map[string]bridge.Provider{"mine": {BaseURL: provider.URL}}})
	if err != nil {
		panic(err)
	}
	server := httptest.NewServer(bridge.NewHandler(b, bridge.HandlerOptions{}))
	defer server.Close()

	reply, err := http.Post(server.URL+"/v1/messages", "application/json",
		strings.NewReader(`{"model": "mine/small", "max_tokens": 100, "messages": [{"role": "user", "content": "Greet me."}]}`))
	if err != nil {
		panic(err)
	}
	defer reply.Body.Close()
	body, _ := io.ReadAll(reply.Body)
	fmt.Println(reply.Status, strings.Contains(string(body), `"text":"Hello."`))
	// Output: 200 OK true
}
