package bridge

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/llm"
)

const (
	textEvent  = `data: {"choices":[{"delta":{"content":"hi"}}]}` + "\n\n"
	wholeReply = textEvent + "data: [DONE]\n\n"
)

// server is a transport that answers in memory, whatever the address. Its last
// answer repeats.
type server struct {
	answers  []answer
	requests []*http.Request
	bodies   []string
	times    []time.Time
}

type answer func(*http.Request) (*http.Response, error)

func (s *server) RoundTrip(request *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	next := s.answers[min(len(s.requests), len(s.answers)-1)]
	s.requests, s.bodies, s.times = append(s.requests, request), append(s.bodies, string(body)), append(s.times, time.Now())
	return next(request)
}

func serve(t *testing.T, config Config, answers ...answer) (*Bridge, *server) {
	t.Helper()
	s := &server{answers: answers}
	config.HTTPClient = &http.Client{Transport: s}
	return mustNew(t, config), s
}

func status(code int, body string, header ...string) answer {
	return func(request *http.Request) (*http.Response, error) {
		response := &http.Response{StatusCode: code, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body)), Request: request}
		if len(header) > 0 {
			response.Header.Set(header[0], header[1])
		}
		return response, nil
	}
}

// trickle sends its pieces with a pause after each, and never ends the body.
func trickle(pause time.Duration, pieces ...string) answer {
	return func(request *http.Request) (*http.Response, error) {
		ctx := request.Context()
		reader, writer := io.Pipe()
		go func() {
			for _, piece := range pieces {
				_, _ = io.WriteString(writer, piece) // Fails only when the client has left.
				select {
				case <-time.After(pause):
				case <-ctx.Done():
				}
			}
			<-ctx.Done()
			writer.CloseWithError(ctx.Err())
		}()
		return &http.Response{StatusCode: http.StatusOK, Body: reader}, nil
	}
}

func greeting(model string) *llm.Request {
	return &llm.Request{Model: model, Input: []llm.Item{llm.NewMessage(llm.User, "hello")}}
}

func mustAnswer(t *testing.T, b *Bridge, req *llm.Request) {
	t.Helper()
	if response, err := llm.Collect(b.Stream(t.Context(), req)); err != nil || response.Output[0].Text() != "hi" {
		t.Errorf("got %+v, %v", response, err)
	}
}

func mustFail(t *testing.T, b *Bridge, model string, kind llm.ErrorKind) llm.Error {
	t.Helper()
	_, err := llm.Collect(b.Stream(t.Context(), greeting(model)))
	failure, ok := errors.AsType[*llm.Error](err)
	if !ok || failure.Kind != kind {
		t.Fatalf("got %#v, want kind %s", err, kind)
	}
	return *failure
}

func (s *server) expectRequests(t *testing.T, want int) {
	t.Helper()
	if len(s.requests) != want {
		t.Fatalf("got %d requests, want %d", len(s.requests), want)
	}
}
