package bridge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/llm"
)

// conversationHeaders are where Codex, Claude Code and OpenCode name a conversation.
var conversationHeaders = []string{"Session-Id", "Session_id", "X-Claude-Code-Session-Id", "X-Session-Id", "X-Session-Affinity"}

// service is the serving of one client's request.
type service struct {
	*Handler
	bridge   *Bridge
	protocol *protocol
	request  *http.Request
	in       *wire.Incoming
	logger   *slog.Logger
}

func (s *service) decode(body []byte) *llm.Error {
	root, err := wire.Parse(body)
	if err != nil {
		return refusal(llm.InvalidRequest, "the body cannot be read: %s", clip.Line(s.bridge.withoutKeys(err.Error()), maxMessage))
	}
	s.in = s.protocol.decodeRequest(root)
	s.logger = s.options.Logger.With("request", s.in.ID)
	if id := s.request.Header.Get(requestIDHeader); id != "" {
		s.logger = s.logger.With("request_id", s.shown(id))
	}
	s.trace("received", body)
	if err := root.Err(); err != nil {
		return refusal(llm.InvalidRequest, "%v", err)
	}
	if len(s.in.Model) > maxMessage { // Every event of the reply would repeat it.
		return refusal(llm.InvalidRequest, "the model's name is over %d bytes long", maxMessage)
	}
	if s.in.Previous != "" {
		earlier, ok := s.stored.get(s.in.Previous)
		if !ok {
			failure := refusal(llm.InvalidRequest, "no response with the id %.80q is stored here: send the whole conversation as input", s.in.Previous)
			failure.Code = "previous_response_not_found"
			return failure
		}
		s.in.Input, s.in.Declared = slices.Concat(earlier.Input, s.in.Input), slices.Concat(earlier.Tools, s.in.Declared)
	}
	s.in.Tools = append(s.in.Tools, s.in.Declared...)
	for _, what := range s.in.Dropped {
		s.dropped("any", what)
	}
	return nil
}

func (s *service) answer(ctx context.Context, w http.ResponseWriter) {
	var response *llm.Response
	x := s.newExchange(func(event llm.Event) bool {
		response = event.Response
		return true
	})
	x.fit = s.fit
	var out *streamWriter
	if s.in.Stream {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		out = newStreamWriter(w, s.in, s.protocol.name, cancel)
		defer out.close()
		x.quiet, x.accepted, x.waiting = false, out.keepAlive, out.flush
		x.emit = func(event llm.Event) bool {
			s.store(event.Response)
			x.abandoned = out.push(event)
			return x.abandoned == nil
		}
	}
	name := s.bridge.choose(&s.in.Request)
	if model, _, refused := s.bridge.route(name); s.in.Model == "" && refused == nil {
		s.in.Model = model.Provider + "/" + model.Model // A reply has to name one.
	}
	err := x.run(ctx, name, &s.in.Request)
	failure, failed := errors.AsType[*llm.Error](err)
	if failed {
		failure.Message = s.bridge.withoutKeys(failure.Message)
		s.logger.Warn("failed", "protocol", s.protocol.name, "requested", s.shown(s.in.Model), "error", failure.Error())
	} else if err != nil {
		// If it was the server that gave up, the client must not take silence for a reply.
		failure, failed = refusal(llm.Unavailable, "the request was given up: %v", err), true
	}
	switch {
	case failed && out != nil && (out.commit() || s.protocol.name == wire.Responses && failure.Kind == llm.ContextOverflow):
		out.fail(failure)
	case failed:
		s.protocol.writeFailure(w, failure)
	case out == nil:
		s.store(response)
		writeJSON(w, http.StatusOK, s.in.Reply.Whole(response))
	}
}

func (s *service) newExchange(emit func(llm.Event) bool) *exchange {
	return &exchange{
		bridge: s.bridge, logger: s.logger, emit: emit, quiet: true, client: s.protocol.name, header: s.request.Header,
		dropped: s.dropped, record: s.record, forwarded: func(body []byte) { s.trace("forwarded", body) },
	}
}

// store comes before the client hears the reply's id, which it may use at once.
func (s *service) store(response *llm.Response) {
	if s.in.Store && response != nil {
		conversation := &llm.Request{Input: slices.Concat(s.in.Input, response.Output), Tools: s.in.Declared}
		s.stored.add(s.in.ID, conversation, wire.Size(conversation)+len(conversation.Input)*entryBytes)
	}
}

// dropped warns once of each thing, since a client sends it with every request.
func (s *service) dropped(provider, what string) {
	what = s.shown(what)
	level := slog.LevelDebug
	if s.reported.add(provider+"\x00"+what, true, 0) {
		level = slog.LevelWarn
	}
	s.logger.Log(s.request.Context(), level, "not passed on", "provider", provider, "what", what)
}

// shown makes a client's words fit for a log.
func (s *service) shown(text string) string { return clip.Line(s.bridge.withoutKeys(text), 2*maxCode) }

func (s *service) record(to destination, usage llm.Usage, took time.Duration, err error) {
	call := Call{
		Protocol: s.protocol.name, Requested: s.shown(s.in.Model), Provider: to.Provider, Model: s.shown(to.Model.Model),
		Usage: usage, Duration: took, Err: err,
	}
	for _, name := range conversationHeaders {
		call.Conversation = cmp.Or(call.Conversation, clip.Line(s.request.Header.Get(name), maxCode))
	}
	call.Conversation = cmp.Or(call.Conversation, s.cacheKey())
	if err == nil {
		s.logger.Info("answered", "protocol", call.Protocol, "requested", call.Requested, "model", call.Provider+"/"+call.Model,
			"input_tokens", usage.InputTokens, "cached_tokens", usage.CachedTokens, "output_tokens", usage.OutputTokens, "duration_ms", took.Milliseconds())
	}
	if s.options.Record != nil {
		s.options.Record(call)
	}
}

// cacheKey is OpenAI's field for requests that belong together.
func (s *service) cacheKey() string {
	var key string
	if s.in.Native != nil {
		_ = json.Unmarshal(s.in.Native.Fields["prompt_cache_key"], &key) // Anything but a string names nothing.
	}
	return s.shown(key)
}

func (s *service) trace(stage string, body []byte) {
	if s.options.Trace == nil {
		return
	}
	for _, u := range s.bridge.upstreams {
		if len(u.key) >= minSecret {
			body = bytes.ReplaceAll(body, []byte(u.key), []byte(keyMark))
		}
	}
	s.options.Trace(Trace{Request: s.in.ID, Stage: stage, Body: body})
}
