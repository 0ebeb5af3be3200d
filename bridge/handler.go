package bridge

import (
	"cmp"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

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
	// Logger hears of each reply and failure, and of what could not be passed on.
	Logger *slog.Logger
	// Record is told of each call of a model, when it has ended.
	Record func(Call)
	// Trace is given each request's body, as it was received and as it is forwarded.
	Trace func(Trace)
}

// Call is one call of a model, with its retries.
type Call struct {
	// Protocol is the client's, and Requested its name for the model.
	Protocol, Requested string
	// Provider and Model are who was asked, which may be a fallback.
	Provider, Model string
	// Conversation is the client's id for it, if it sent one.
	Conversation string
	// Usage and Duration cover every try, including those that failed.
	Usage    llm.Usage
	Duration time.Duration
	// Err is nil for a call that was answered.
	Err error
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

// Swap has later requests served by b, and may be called at any time. Those under
// way finish as they began, and stored responses are kept.
func (h *Handler) Swap(b *Bridge) {
	for _, u := range h.bridge.Swap(b).upstreams {
		u.client.CloseIdleConnections()
	}
}

// ServeHTTP serves /v1/responses, /v1/chat/completions, /v1/messages,
// /v1/messages/count_tokens and /v1/models, with or without the /v1.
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

// serveModels lists the names that the configuration gives. No provider is asked.
func (h *Handler) serveModels(w http.ResponseWriter, r *http.Request) {
	b := h.bridge.Load()
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(b.models)), func(name string) bool { return strings.Contains(name, "*") })
	if model, _, err := b.route(""); err == nil && !slices.Contains(names, b.defaultModel) {
		names = slices.Insert(names, 0, model.Provider+"/"+model.Model)
	}
	forAnthropic := r.Header.Get("Anthropic-Version") != ""
	data := make([]wire.Object, len(names))
	for i, name := range names {
		if data[i] = (wire.Object{"id", name, "object", "model", "created", 0, "owned_by", "ralphflow"}); forAnthropic {
			data[i] = wire.Object{"id", name, "type", "model", "display_name", name, "created_at", "1970-01-01T00:00:00Z"}
		}
	}
	list := wire.Object{"object", "list", "data", data}
	if forAnthropic {
		ends := []string{""}
		if len(names) > 0 {
			ends = names
		}
		list = wire.Object{"data", data, "has_more", false, "first_id", wire.OrNull(ends[0]), "last_id", wire.OrNull(ends[len(ends)-1])}
	}
	writeJSON(w, http.StatusOK, list)
}

func writeJSON(w http.ResponseWriter, status int, body wire.Object) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_ = write(w, append(wire.Append(nil, body), '\n')) // A client that has left cannot be told.
}
