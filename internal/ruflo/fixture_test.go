package ruflo

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"

	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/proc"
	"github.com/ralphflow/ralphflow/internal/ruflo/script"
)

func TestMain(m *testing.M) {
	proc.ServeWatchdog()
	script.ServeChild()
	os.Exit(m.Run())
}

const (
	hello = `{"messages": [{"role": "user", "content": "hello"}]}`
	// patient keeps a busy machine from failing the tests that are not about time.
	patient = "adapters:\n  \"*\": {parse_timeout: 1m, format_timeout: 1m}\n"
)

// fixture is a Service in a project of its own, in front of a scripted model.
type fixture struct {
	*testing.T
	root    string
	service *Service
	log     bytes.Buffer

	mu sync.Mutex
	// replies are used in order, and the last for ever.
	replies []http.HandlerFunc
	asked   []string
	ids     []string
}

func newFixture(t *testing.T, replies ...http.HandlerFunc) *fixture {
	t.Parallel()
	f := &fixture{T: t, root: t.TempDir(), replies: replies}
	f.service = New(Options{
		Chat: http.HandlerFunc(f.serveChat), Log: slog.New(slog.NewJSONHandler(&f.log, nil)), Root: f.root,
		Env: []string{"PATH=" + os.Getenv("PATH"), "ACME_KEY=dummy", "COLOUR=blue"},
	})
	t.Cleanup(f.service.Close)
	f.configure("")
	return f
}

func (f *fixture) serveChat(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	f.mu.Lock()
	reply := f.replies[min(len(f.asked), len(f.replies)-1)]
	f.asked, f.ids = append(f.asked, string(body)), append(f.ids, r.Header.Get(requestIDHeader))
	f.mu.Unlock()
	reply(w, r)
}

func replyWith(message string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"object": "chat.completion", "model": "served", "choices": [{"message": %s}],
			"usage": {"prompt_tokens": 7, "completion_tokens": 3, "total_tokens": 10}}`, message)
	}
}

func says(text string) http.HandlerFunc {
	return replyWith(fmt.Sprintf(`{"role": "assistant", "content": %q}`, text))
}

// calls takes each call as a name, a space and the arguments.
func calls(each ...string) http.HandlerFunc {
	var list []string
	for i, call := range each {
		name, arguments, _ := strings.Cut(call, " ")
		list = append(list, fmt.Sprintf(`{"id": "c%d", "type": "function", "function": {"name": %q, "arguments": %q}}`, i, name, arguments))
	}
	return replyWith(`{"role": "assistant", "content": null, "tool_calls": [` + strings.Join(list, ",") + `]}`)
}

func (f *fixture) write(path, text string) {
	f.Helper()
	path = filepath.Join(f.root, path)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) writeAdapter(name, source string) {
	f.write(".ralph-flow/adapters/"+name+".js", source)
}

// configure continues the config file from inside adapters.
func (f *fixture) configure(yaml string) {
	f.Helper()
	f.write(".ralph-flow/config.yaml", patient+yaml)
	c, err := config.Load(f.root, func(string) string { return "" })
	if err != nil {
		f.Fatal(err)
	}
	f.service.Update(Settings{Ruflo: c.Ruflo, DefaultModel: "usual", SecretVariables: []string{"ACME_KEY"}})
}

func (f *fixture) post(body io.Reader) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	f.service.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "/ruflo/invoke", body))
	return w
}

func (f *fixture) invoke(adapter, input string, fields ...string) *httptest.ResponseRecorder {
	fields = append(fields, `"request_id": "r1"`, `"adapter": `+string(encode(adapter)), `"input": `+input)
	return f.post(strings.NewReader("{" + strings.Join(fields, ",") + "}"))
}

// lastAsked is the latest Chat request.
func (f *fixture) lastAsked() string {
	f.Helper()
	if len(f.asked) == 0 {
		f.Fatalf("the model was not asked; the log is\n%s", &f.log)
	}
	return f.asked[len(f.asked)-1]
}

func (f *fixture) events() (names string, records []map[string]any) {
	for line := range strings.Lines(f.log.String()) {
		record, _ := decode[map[string]any]([]byte(line))
		names, records = fmt.Sprint(names, " ", record["event"]), append(records, record)
	}
	return strings.TrimSpace(names), records
}

func (f *fixture) checkEvents(want string) {
	f.Helper()
	if got, _ := f.events(); got != want {
		f.Errorf("logged %s, want %s", got, want)
	}
}

func (f *fixture) checkJSON(got, want string) {
	f.Helper()
	var a, b any
	if err := errors.Join(json.Unmarshal([]byte(got), &a), json.Unmarshal([]byte(want), &b)); err != nil || !reflect.DeepEqual(a, b) {
		f.Errorf("got  %s\nwant %s\n%v", got, want, err)
	}
}

func (f *fixture) checkHas(got string, wanted ...string) {
	f.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			f.Errorf("no %s in %s", want, got)
		}
	}
}

func (f *fixture) checkReply(w *httptest.ResponseRecorder, status int, wanted ...string) {
	f.Helper()
	if w.Code != status {
		f.Errorf("got %d, want %d: %s", w.Code, status, w.Body)
	}
	f.checkHas(w.Body.String(), append(wanted, `"request_id":"`, `"ruflo_version":"`+Version+`"`)...)
}

// checkBody compares a successful reply with its fields, less those that every reply has.
func (f *fixture) checkBody(w *httptest.ResponseRecorder, fields string) {
	f.Helper()
	f.checkJSON(w.Body.String(), `{"request_id": "r1", "ruflo_version": "`+Version+`", `+fields+`}`)
}
