package bridge

import (
	"net/http"
	"sync"
	"time"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

const (
	pingInterval = 10 * time.Second
	// maxUnsent bounds what waits for a flush, should one read of the provider yield much.
	maxUnsent = 32 << 10
)

// streamWriter sends a reply's events to a client. It sends nothing until there
// is something to say, so that an early failure can still be an HTTP error, and
// it flushes only when the provider has no more to give, so that events which
// came together leave together.
type streamWriter struct {
	w  http.ResponseWriter
	in *wire.Incoming
	// abandon ends the request when the client is gone.
	abandon func()

	// mu keeps pings apart from events.
	mu              sync.Mutex
	relay           wire.Relay
	pings           *time.Timer
	started, closed bool
	// silent is set if nothing has been sent since the last ping was due.
	silent bool
}

func newStreamWriter(w http.ResponseWriter, in *wire.Incoming, client string, abandon func()) *streamWriter {
	return &streamWriter{w: w, in: in, abandon: abandon, relay: wire.Relay{Replier: in.Reply, ObjectsOnly: client == wire.Anthropic}}
}

// keepAlive starts the pings.
func (s *streamWriter) keepAlive() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pings == nil {
		s.pings, s.silent = time.AfterFunc(pingInterval, s.ping), true
	}
}

func (s *streamWriter) ping() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return
	}
	if s.silent {
		s.start()
		s.in.Reply.Ping()
		s.send()
	}
	s.silent = true
	s.pings.Reset(pingInterval)
}

func (s *streamWriter) start() {
	if !s.started {
		s.started = true
		s.w.Header().Set("Content-Type", "text/event-stream")
		s.w.Header().Set("Cache-Control", "no-cache")
		s.w.Header().Set("X-Accel-Buffering", "no")
		s.in.Reply.Start()
	}
}

func (s *streamWriter) push(event llm.Event) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.start()
	err := s.relay.Push(event)
	if s.closed = event.Type == llm.Completed; s.closed || len(s.in.Frames) > maxUnsent {
		s.send()
	}
	return err
}

func (s *streamWriter) flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.send()
}

func (s *streamWriter) send() {
	if len(s.in.Frames) == 0 {
		return
	}
	if write(s.w, s.in.Frames) != nil {
		s.abandon()
	}
	_ = http.NewResponseController(s.w).Flush() // A failure shows in the next write.
	s.in.Frames, s.silent = s.in.Frames[:0], false
}

// commit stops the pings, and reports whether the client has been sent a 200.
func (s *streamWriter) commit() bool {
	s.close()
	return s.started
}

func (s *streamWriter) fail(failure *llm.Error) {
	s.start()
	s.in.Reply.Fail(failure)
	s.send()
}

func (s *streamWriter) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed = true; s.pings != nil {
		s.pings.Stop()
	}
}
