package bridge_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	w "github.com/ralphflow/ralphflow/internal/wiretest"
)

// live is a request under way in a bubble, whose provider says what the test writes.
type live struct {
	*httptest.ResponseRecorder
	provider *io.PipeWriter
	leave    context.CancelFunc
	done     chan struct{}

	mu      sync.Mutex
	flushed string
}

func (l *live) Flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.flushed = l.Body.String()
}

func (r *rig) begin() *live {
	ctx, leave := context.WithCancel(r.Context())
	reader, writer := io.Pipe()
	l := &live{ResponseRecorder: httptest.NewRecorder(), provider: writer, leave: leave, done: make(chan struct{})}
	r.answer(func(request *http.Request) *http.Response {
		context.AfterFunc(request.Context(), func() { reader.CloseWithError(request.Context().Err()) })
		return &http.Response{StatusCode: http.StatusOK, Body: reader}
	})
	go func() {
		defer close(l.done)
		r.handler.ServeHTTP(l, r.request("", hi).WithContext(ctx))
	}()
	return l
}

// say returns all that has reached the client once the bridge has nothing more to do.
func (l *live) say(events ...string) string {
	_, _ = io.WriteString(l.provider, strings.Join(events, "")) // Fails only when the bridge has left.
	synctest.Wait()
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.flushed
}

func TestNoDeltaWaitsForTheNext(t *testing.T) {
	reply := w.Reply{Stop: "calls", Items: []w.Item{
		w.Say("thought", "α β"), w.Say("text", "γ δ"), w.Call("a", "f", `{"ε": "ζ"}`), w.Call("b", "f", `{"η": "θ"}`),
	}}
	bubbles(t, func(r *rig) {
		l := r.begin()
		body, end := reply.Stream(r.upstream, strings.Fields)
		for _, event := range body {
			got := l.say(event)
			for _, letter := range "αβγδεζηθ" {
				if strings.ContainsRune(event, letter) {
					r.holds(got, string(letter))
				}
			}
		}
		_, err := w.ReadReply(r.client, l.say(end...))
		r.equal(err, nil)
		<-l.done
	})
}

func TestSilentProviderIsCoveredByRealEvents(t *testing.T) {
	bubbles(t, func(r *rig) {
		l := r.begin()
		body, end := hello.Stream(r.upstream, w.Halves)
		var before string
		for minute := range 12 {
			if minute == 6 {
				before = l.say(body...)
			}
			time.Sleep(time.Minute)
			got := l.say(": ping\n\n")
			r.holds(got[len(before):], by(r.client, `"delta":{}`, "event: response.in_progress", "event: ping"))
			before = got
		}
		reply, err := w.ReadReply(r.client, l.say(end...))
		r.equal(err, nil)
		r.equal(w.Outline(reply.Items), "text hello")
		<-l.done
	})
}

func TestTotalSilenceFailsInsideTheStream(t *testing.T) {
	bubbles(t, func(r *rig) {
		l := r.begin()
		<-l.done
		_, err := w.ReadReply(r.client, l.flushed)
		r.equal(errors.Is(err, w.ErrReported), true)
		r.holds(l.flushed, "sent nothing for 300 s")
	})
}

// stalled is a client that reads nothing: a write to it can end only by its deadline.
type stalled struct {
	*httptest.ResponseRecorder
	deadline time.Time
}

func (s *stalled) SetWriteDeadline(deadline time.Time) error {
	s.deadline = deadline
	return nil
}

func (s *stalled) Write(data []byte) (int, error) {
	if s.deadline.IsZero() {
		return len(data), nil
	}
	return 0, os.ErrDeadlineExceeded
}

func TestClientThatStopsReadingEndsTheProvidersStream(t *testing.T) {
	bubbles(t, func(r *rig) {
		r.answer(func(request *http.Request) *http.Response {
			reader, writer := io.Pipe()
			context.AfterFunc(request.Context(), func() { reader.CloseWithError(request.Context().Err()) })
			body, _ := hello.Stream(r.upstream, w.Halves)
			return &http.Response{StatusCode: http.StatusOK, Body: struct {
				io.Reader
				io.Closer
			}{io.MultiReader(strings.NewReader(strings.Join(body, "")), reader), writer}}
		})
		r.handler.ServeHTTP(&stalled{ResponseRecorder: httptest.NewRecorder()}, r.request("", hi))
		r.equal(r.calls[0].Err, context.Canceled)
	})
}

func TestCancelledRequestEndsUpstreamAndIsNoSuccess(t *testing.T) {
	bubbles(t, func(r *rig) {
		for _, r.stream = range []bool{true, false} {
			l := r.begin()
			body, _ := hello.Stream(r.upstream, w.Halves)
			l.say(body...)
			l.leave()
			<-l.done
			r.equal(r.requests[len(r.requests)-1].Context().Err(), context.Canceled)
			_, err := w.ReadReply(r.client, l.Body.String())
			r.equal(errors.Is(err, w.ErrReported), true)
			r.equal(l.Code, r.unlessStreamed(503))
		}
		r.equal(len(r.requests), 2)
	}, retrying)
}
