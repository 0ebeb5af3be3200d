package bridge

import (
	"cmp"
	"log/slog"
	"math"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ralphflow/ralphflow/bridge/internal/anthropic"
	"github.com/ralphflow/ralphflow/bridge/internal/compact"
	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/llm"
)

// Bounds on what a Handler remembers, in bytes.
const (
	maxStored    = 64 << 20
	maxSummaries = 8 << 20
	maxReported  = 256 << 10
)

// Handler serves a Bridge to clients of Responses, Chat Completions and
// Messages. It checks no key: that is for whatever stands in front of it.
type Handler struct {
	bridge  atomic.Pointer[Bridge]
	options HandlerOptions
	// inFlight counts the bytes of request bodies.
	inFlight  atomic.Int64
	stored    *cache[*llm.Request]
	summaries *cache[string]
	reported  *cache[bool]
}

// HandlerOptions says who hears of a Handler's work. All are optional, and are
// called from many goroutines.
type HandlerOptions struct {
	Logger *slog.Logger
	// Record is told of each call of a model, when it has ended.
	Record func(Call)
	Trace  func(Trace)
}

// Call is one call of a model, with its retries.
type Call struct {
	// Protocol is the client's, and Requested its name for the model.
	Protocol, Requested string
	Provider, Model     string
	// Conversation is the client's id for it, if it sent one.
	Conversation string
	Usage        llm.Usage
	Duration     time.Duration
	Err          error
}

// Trace is a request's body, with providers' keys removed.
type Trace struct {
	// Request is the id of the reply. Stage is "received" before translation, and "forwarded" after.
	Request, Stage string
	// Body is valid only during the call.
	Body []byte
}

// NewHandler returns a Handler that serves b.
func NewHandler(b *Bridge, options HandlerOptions) *Handler {
	options.Logger = cmp.Or(options.Logger, slog.New(slog.DiscardHandler))
	h := &Handler{
		options: options,
		stored:  newCache[*llm.Request](maxStored), summaries: newCache[string](maxSummaries), reported: newCache[bool](maxReported),
	}
	h.bridge.Store(b)
	return h
}

// Swap has later requests served by b. Stored responses are kept.
func (h *Handler) Swap(b *Bridge) {
	for _, u := range h.bridge.Swap(b).upstreams {
		u.client.CloseIdleConnections()
	}
}

// ServeHTTP implements http.Handler.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	method, serve := http.MethodPost, h.serveRequest
	switch route(r) {
	case "/responses", "/chat/completions", "/messages", "/messages/count_tokens":
	case "/models":
		method, serve = http.MethodGet, h.serveModels
	default:
		WriteError(w, r, http.StatusNotFound, "nothing is served at "+clip.Line(r.URL.Path, maxCode)+
			": use /v1/responses, /v1/chat/completions, /v1/messages or /v1/models")
		return
	}
	if r.Method != method {
		w.Header().Set("Allow", method)
		WriteError(w, r, http.StatusMethodNotAllowed, "this path takes only "+method)
		return
	}
	serve(w, r)
}

// route forgives a base address that lacks /v1, or has it where the client adds its own.
func route(r *http.Request) string {
	return strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(r.URL.Path, "/v1"), "/v1"), "/")
}

func protocolOf(r *http.Request) *protocol {
	for _, p := range protocols {
		if strings.HasPrefix(route(r), p.route) {
			return p
		}
	}
	return protocols[wire.Chat]
}

func (h *Handler) serveRequest(w http.ResponseWriter, r *http.Request) {
	received := body{inFlight: &h.inFlight}
	defer received.release()
	if !received.read(w, r) {
		return
	}
	s := &service{Handler: h, bridge: h.bridge.Load(), protocol: protocolOf(r), request: r}
	err := s.decode(received.data)
	if received.recycle(); err != nil {
		err.Message = s.bridge.withoutKeys(err.Message)
		h.options.Logger.Warn("refused", "protocol", s.protocol.name, "error", err.Message)
		s.protocol.writeFailure(w, err)
		return
	}
	if strings.HasSuffix(route(r), "/count_tokens") {
		writeJSON(w, http.StatusOK, wire.Object{"input_tokens", compact.Tokens(&s.in.Request)})
		return
	}
	s.answer(r.Context(), w)
}

// WriteError answers with an error in the protocol that the request's path belongs to.
func WriteError(w http.ResponseWriter, r *http.Request, status int, message string) {
	if protocolOf(r).name == wire.Anthropic {
		writeJSON(w, status, anthropic.ErrorBody(status, message))
		return
	}
	failure := &llm.Error{Kind: llm.InvalidRequest, Message: message}
	if status == http.StatusUnauthorized {
		failure.Kind = llm.Auth
	} else if status >= http.StatusInternalServerError {
		failure.Kind = llm.Unavailable
	}
	writeJSON(w, status, wire.OpenAIError(failure))
}

// defaultRetryAfter is for a rate limit that names no wait, on which Codex gives up.
const defaultRetryAfter = 5 * time.Second

func (p *protocol) writeFailure(w http.ResponseWriter, failure *llm.Error) {
	wait := failure.RetryAfter
	if failure.Kind == llm.RateLimited {
		wait = cmp.Or(wait, defaultRetryAfter)
	}
	if wait > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
	}
	if !failure.Retryable() {
		w.Header().Set("X-Should-Retry", "false") // Both vendors' SDKs obey it.
	}
	status, body := p.encodeError(failure)
	writeJSON(w, status, body)
}

func writeJSON(w http.ResponseWriter, status int, body wire.Object) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = write(w, append(wire.Append(nil, body), '\n')) // A client that has left cannot be told.
}
