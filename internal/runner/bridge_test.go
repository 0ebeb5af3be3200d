//go:build unix

package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/proc"
	"github.com/ralphflow/ralphflow/internal/scripted"
	"github.com/ralphflow/ralphflow/llm"
)

// waiter hands its address and key to the test, which then makes its requests for it.
const waiter = `echo "$OPENAI_BASE_URL $OPENAI_API_KEY" >new; mv new address; until test -f go; do sleep 0.01; done; echo "$OPENAI_API_KEY"`

// bridged is a command that is being asked, with the route "main" and its fallback.
type bridged struct {
	*testing.T
	dir, url, token string
	calls           []Call
	reply           agent.Reply
	ended           chan error
}

func askBridged(t *testing.T, provider http.HandlerFunc, usageErr error) *bridged {
	upstream := httptest.NewServer(provider)
	t.Cleanup(upstream.Close)
	b := &bridged{T: t, dir: t.TempDir(), ended: make(chan error, 1)}
	shell := proc.NewScope([]string{"PATH=" + os.Getenv("PATH")})
	t.Cleanup(shell.Close)
	cli := CLI{Name: "mine", Command: []string{"sh", "-c", waiter}, Getenv: func(string) string { return "" }, Bridge: func(model string) (*bridge.Bridge, error) {
		return bridge.New(bridge.Config{
			Providers: map[string]bridge.Provider{"lan": {BaseURL: upstream.URL, Retries: new(0)}}, Rules: []bridge.Rule{{Requested: "*", Model: model}},
			Models: map[string]bridge.Model{"main": {Model: "lan/first", Fallback: []string{"lan/spare"}}},
		})
	}}
	conversation, err := cli.Open(t.Context(), Task{
		Transcript: filepath.Join(b.dir, "transcript"), Model: "main", Route: &engine.Route{Model: "first"}, Root: b.dir, Dir: b.dir, Shell: shell,
		Redact: func(text string) string { return text }, OnActivity: func(agent.Activity) {}, OnSilence: func(bool) {},
		OnUsage: func(call Call) error {
			b.calls = append(b.calls, call)
			return usageErr
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		var err error
		b.reply, err = conversation.Ask(t.Context(), agent.Prompt{})
		b.ended <- errors.Join(err, conversation.Close())
	}()
	for b.token == "" && len(b.ended) == 0 {
		time.Sleep(5 * time.Millisecond)
		address, _ := os.ReadFile(filepath.Join(b.dir, "address"))
		b.url, b.token, _ = strings.Cut(strings.TrimSpace(string(address)), " ")
	}
	return b
}

// post returns a request's status, or 0 if it got none.
func (b *bridged) post(token, model string) int {
	body := fmt.Sprintf(`{"model":%q,"messages":[{"role":"user","content":"Hi."}]}`, model)
	request, _ := http.NewRequestWithContext(context.Background(), http.MethodPost, b.url+"/chat/completions", strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func (b *bridged) finish() error {
	return errors.Join(os.WriteFile(filepath.Join(b.dir, "go"), nil, 0o600), <-b.ended)
}

// serving answers for one model, and refuses the key for any other.
func serving(model string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), `"model":"`+model+`"`) {
			_, _ = w.Write(scripted.Say("Hello.").Stream(body))
		} else {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}
}

func TestTheBridgeServesOneRouteToWhoeverHasItsToken(t *testing.T) {
	b := askBridged(t, serving("first"), nil)
	statuses := fmt.Sprint(b.post("", "first"), b.post("wrong", "first"), b.post(b.token, "first"), b.post(b.token, "lan/dearer"))
	if err := b.finish(); err != nil || statuses != "401 401 200 200" {
		t.Fatalf("got %s and %v", statuses, err)
	}
	if len(b.calls) != 2 || b.calls[1].Model != "lan/first" || b.calls[1].Usage.InputTokens == 0 {
		t.Errorf("the calls are %+v", b.calls)
	}
	if transcript, err := os.ReadFile(filepath.Join(b.dir, "transcript")); err != nil || strings.Contains(string(transcript)+b.reply.Text, b.token) {
		t.Errorf("the token was kept, or %v: %s", err, transcript)
	}
}

func TestAFallbackMakesUpForAFailureAtTheBridge(t *testing.T) {
	b := askBridged(t, serving("spare"), nil)
	status := b.post(b.token, "first")
	if err := b.finish(); err != nil || status != http.StatusOK || len(b.calls) != 1 || b.calls[0].Model != "lan/spare" {
		t.Errorf("got %d, %v and %+v", status, err, b.calls)
	}
}

func TestARefusedKeyEndsTheProgramAtOnce(t *testing.T) {
	b := askBridged(t, serving("none"), nil)
	b.post(b.token, "first")
	if failure, ok := errors.AsType[*llm.Error](<-b.ended); !ok || failure.Kind != llm.Auth || failure.Provider != "lan" {
		t.Errorf("got %v", failure)
	}
}

func TestASpentBudgetEndsTheProgramAtOnce(t *testing.T) {
	spent := errors.New("spent")
	b := askBridged(t, serving("first"), spent)
	b.post(b.token, "first")
	if err := <-b.ended; !errors.Is(err, spent) {
		t.Errorf("got %v", err)
	}
}
