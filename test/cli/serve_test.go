//go:build unix

package cli_test

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/test/internal/rig"
)

// served is a `ralphflow serve` in a folder that is no project, with a model behind it.
type served struct {
	*rig.Project
	server child
	model  *rig.Model
	url    string
}

func newServed(t *testing.T, between func()) *served {
	t.Parallel()
	s := &served{model: &rig.Model{}}
	// With no write_file among the tools, the model takes a client for a verifier.
	s.model.Load("check* say Hello.")
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if between != nil {
			between()
		}
		s.model.ServeHTTP(w, r)
	}))
	t.Cleanup(upstream.Close)
	s.Project = rig.NewProject(t, upstream.URL)
	return s
}

func (s *served) start(args ...string) {
	s.server.cmd = s.Command("ralphflow", append([]string{"serve", "--port", "0"}, args...)...)
	s.server.cmd.Stdout, s.server.cmd.Stderr = &s.server, &s.server
	if err := s.server.cmd.Start(); err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { _, _ = s.server.cmd.Process.Kill(), s.server.cmd.Wait() })
	s.url = s.expect(`http://127\.0\.0\.1:[1-9]\d*`)
}

// expect waits for a match after the last one.
func (s *served) expect(pattern string) string {
	s.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		rest := s.server.text()[s.server.seen:]
		if at := regexp.MustCompile(pattern).FindStringIndex(rest); at != nil {
			s.server.seen += at[1]
			return rest[at[0]:at[1]]
		}
	}
	s.Fatalf("no %s in:\n%s", pattern, s.server.text())
	return ""
}

// send posts a body, or gets a path if there is none. Headers alternate names and values.
func (s *served) send(path, body string, headers ...string) (status int, reply string) {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, _ := http.NewRequest(method, s.url+path, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(data)
}

const chatPath = "/v1/chat/completions"

func chatBody(model, text string) string {
	return `{"model":"` + model + `","max_tokens":50,` + "\n" + `"messages":[{"role":"user","content":"` + text + `"}]}`
}

// fastLeadsTo checks which model answers to the name "fast".
func (s *served) fastLeadsTo(to string) {
	s.Helper()
	if status, reply := s.send(chatPath, chatBody("fast", "Hi.")); status != http.StatusOK || !strings.Contains(reply, "Hello.") {
		s.Fatalf("got %d %s", status, reply)
	}
	if requests := s.model.Requests("check"); !strings.HasPrefix(requests[len(requests)-1], "model: "+to+"\n") {
		s.Fatalf("want %s, and the request was\n%s", to, requests[len(requests)-1])
	}
}

// replace saves by renaming. Write leaves a file empty for a moment, which a server may take for a configuration.
func (s *served) replace(path, content string) {
	s.Helper()
	s.Write(path+".tmp", content)
	s.Run("mv", path+".tmp", path)
}

// overwrite saves in place with one write, whose blank lines cover the old text.
func (s *served) overwrite(path, content string) {
	s.Helper()
	file, err := os.OpenFile(filepath.Join(s.Dir, path), os.O_RDWR, 0)
	if err != nil {
		s.Fatal(err)
	}
	old, readErr := io.ReadAll(file)
	_, err = file.WriteAt([]byte(content+strings.Repeat("\n", len(old))), 0)
	if err = errors.Join(readErr, err, file.Close()); err != nil {
		s.Fatal(err)
	}
}

// stop checks that a signal ends the server cleanly.
func (s *served) stop() {
	s.Helper()
	_ = s.server.cmd.Process.Signal(syscall.SIGINT)
	if err := s.server.cmd.Wait(); err != nil {
		s.Fatalf("%v\n%s", err, s.server.text())
	}
}

func TestServeAnswersEachProtocolAndCountsTheCalls(t *testing.T) {
	s := newServed(t, nil)
	s.Write("router.toml", "prices.'openai/worker' = {input = 1, output = 2}")
	s.start("--config", "router.toml")
	if status, reply := s.send("/health", ""); status != http.StatusOK || !strings.Contains(reply, `"status":"ok"`) {
		t.Errorf("health: %d %s", status, reply)
	}
	for path, body := range map[string]string{
		chatPath: chatBody("worker", "Hi."), "/v1/messages": chatBody("worker", "Hi."), "/v1/responses": `{"model":"worker","input":"Hi."}`,
	} {
		if status, reply := s.send(path, body, "X-Session-Id", "talk-1"); status != http.StatusOK || !strings.Contains(reply, "Hello.") {
			t.Errorf("%s: %d %s", path, status, reply)
		}
	}
	port := s.url[strings.LastIndex(s.url, ":")+1:]
	if out, err := s.Command("ralphflow", "serve", "--port", port).CombinedOutput(); err == nil || !strings.Contains(string(out), "port "+port+" is in use") {
		t.Errorf("a second server: %v\n%s", err, out)
	}
	s.stop()
	for by, name := range map[string]string{"model": "openai/worker", "conversation": "talk-1"} {
		if out := s.Run("ralphflow", "stats", "--by", by); !regexp.MustCompile(name + `\t3\t.*\$0\.\d+\n`).MatchString(out) {
			t.Errorf("by %s:\n%s", by, out)
		}
	}
}

func TestServeWantsItsTokenAndLogsNoSecret(t *testing.T) {
	const token = "dummy-serve-token"
	s := newServed(t, nil)
	s.Env = append(s.Env, "RALPHFLOW_SERVE_TOKEN="+token)
	s.Write("bodies.jsonl", "")
	s.start("--log-requests", "bodies.jsonl", "--log-file", "log.jsonl", "--log-level", "debug")
	body := chatBody("worker", "Keep "+token+" and dummy-key-for-tests safe.")
	if status, reply := s.send("/v1/messages", body, "X-Api-Key", "dummy-wrong"); status != http.StatusUnauthorized || !strings.Contains(reply, "authentication_error") {
		t.Errorf("with another token: %d %s", status, reply)
	}
	if status, _ := s.send("/v1/messages", body, "X-Api-Key", token, "Origin", "https://page.example"); status != http.StatusForbidden {
		t.Errorf("from a page: %d", status)
	}
	if status, reply := s.send("/v1/messages", body, "Authorization", "Bearer "+token); status != http.StatusOK {
		t.Errorf("with the token: %d %s", status, reply)
	}
	s.stop()
	if requests := s.model.Requests("check"); len(requests) != 1 || !strings.HasSuffix(requests[0], "authorization: Bearer dummy-key-for-tests\n") {
		t.Errorf("the provider got %q", requests)
	}
	for name, want := range map[string]string{
		"bodies.jsonl": `"stage":"received","body":\{.*Keep .* safe.*\n.*"stage":"forwarded","body":\{.*Keep`, "log.jsonl": "refused a request",
	} {
		data, _ := os.ReadFile(filepath.Join(s.Dir, name))
		info, err := os.Stat(filepath.Join(s.Dir, name))
		if err != nil || info.Mode().Perm() != 0o600 || !regexp.MustCompile(want).Match(data) || strings.Contains(string(data), "dummy-") {
			t.Errorf("%s, %v:\n%s", name, err, data)
		}
		for line := range strings.Lines(string(data)) {
			if !json.Valid([]byte(line)) {
				t.Errorf("%s has the line %s", name, line)
			}
		}
	}
}

func TestServeFollowsItsConfigAndKeepsTheLastGoodOne(t *testing.T) {
	const file = ".ralph-flow/config.yaml"
	s := newServed(t, nil)
	s.start()
	s.fastLeadsTo("fast")

	s.replace(file, "model_map: {fast: openai/made-later}")
	s.expect("reloaded")
	s.fastLeadsTo("made-later")

	s.replace(file, "model_map: {fast: openai/renamed}")
	s.expect("reloaded")
	s.fastLeadsTo("renamed")

	s.overwrite(file, "model_map: {fast: openai/bad}\nrulez: []")
	s.expect(`kept the last good.*config.yaml:2:1: unknown key`)
	s.fastLeadsTo("renamed")

	s.overwrite(file, "model_map: {fast: openai/bad}\nrules: [{min_tokens: 1, model: deepseek/no-key}]")
	s.expect(`kept the last good.*deepseek/no-key cannot be used`)
	s.fastLeadsTo("renamed")

	s.overwrite(file, "model_map: {fast: openai/mended}")
	s.expect("reloaded")
	s.fastLeadsTo("mended")
}

func TestServeFinishesAReplyBeforeItStops(t *testing.T) {
	asked, release := make(chan bool), make(chan bool)
	s := newServed(t, func() { close(asked); <-release })
	s.start()
	replies := make(chan string)
	go func() {
		_, reply := s.send(chatPath, chatBody("worker", "Hi."))
		replies <- reply
	}()
	<-asked
	_ = s.server.cmd.Process.Signal(syscall.SIGTERM)
	s.expect("stopping")
	close(release)
	if reply, err := <-replies, s.server.cmd.Wait(); err != nil || !strings.Contains(reply, "Hello.") {
		t.Errorf("got %v and %s", err, reply)
	}
}
