package ruflo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/ralphflow/ralphflow/internal/config"
)

// invocation is one request on its way through the stages.
type invocation struct {
	request
	service  *Service
	settings *Settings
	// limits are those of the adapter that was asked for, even after a fallback.
	limits config.Adapter
	events *events

	current    adapter
	fellBackTo string
}

func (s *Service) newInvocation(req request) *invocation {
	settings := s.settings.Load()
	return &invocation{request: req, service: s, settings: settings, limits: settings.Adapter(req.adapter), events: newEvents(s.log, req)}
}

// run fails with a *failure.
func (in *invocation) run(ctx context.Context) (body object, err error) {
	if in.current, err = in.find(in.adapter); err != nil {
		return nil, refuse(http.StatusBadRequest, "%w", err)
	}
	chat, err := in.withFallback(ctx, stageParse, func() (object, error) { return in.parse(ctx) })
	if err != nil {
		return nil, err
	}
	in.prepare(chat)
	in.events.step("parsed")

	reply, err := in.converse(ctx, chat)
	if err != nil {
		return nil, err
	}
	if body, err = in.withFallback(ctx, stageFormat, func() (object, error) { return in.shape(ctx, reply) }); err != nil {
		return nil, err
	}
	in.events.step("adapted")
	return body, nil
}

func (in *invocation) parse(ctx context.Context) (object, error) {
	chat, err := in.current.parse(ctx, in.input, strict)
	if _, worthRetrying := errors.AsType[misread](err); worthRetrying && *in.limits.RetryOnParseFail {
		in.events.warn("parse_retry", err)
		chat, err = in.current.parse(ctx, in.input, lenient)
	}
	return chat, explainTimeout(err, "parse_timeout", in.limits.ParseTimeout)
}

// prepare settles the model, and asks for the reply in one piece.
func (in *invocation) prepare(chat object) {
	input, _ := decode[object](in.input)
	model := cmp.Or(input.text("model"), chat.text("model"), in.limits.Model)
	in.events.model = cmp.Or(model, in.settings.DefaultModel)
	delete(chat, "model")
	if model != "" {
		chat.set("model", model)
	}
	delete(chat, "stream")
	delete(chat, "stream_options")
}

func (in *invocation) shape(ctx context.Context, reply *completion) (body object, err error) {
	if in.format == defaultFormat {
		body, err = in.current.format(ctx, reply)
	}
	if body == nil && err == nil {
		body, err = within(ctx, in.limits.FormatTimeout, func() (object, error) { return reply.as(in.format) })
	}
	return body, explainTimeout(err, "format_timeout", in.limits.FormatTimeout)
}

// withFallback repeats a failed stage with the fallback adapter, which then has the rest of the request.
func (in *invocation) withFallback(ctx context.Context, stage string, attempt func() (object, error)) (object, error) {
	result, err := attempt()
	if err == nil {
		return result, nil
	}
	err = fmt.Errorf("%s: %w", cmp.Or(in.fellBackTo, in.adapter), err)
	name := in.limits.FallbackAdapter
	// A named format is the same for every adapter.
	futile := stage == stageFormat && in.format != defaultFormat
	if futile || name == config.NoFallback || name == in.adapter || in.fellBackTo != "" || ctx.Err() != nil {
		return nil, stageFailed(stage, err)
	}
	in.events.warn("fallback", err, "stage", stage, "fallback_adapter", name)
	var fallbackErr error
	if in.current, fallbackErr = in.find(name); fallbackErr == nil {
		result, fallbackErr = attempt()
	}
	if fallbackErr != nil {
		return nil, stageFailed(stage, fmt.Errorf("%w (the fallback, %s, failed too: %w)", err, name, fallbackErr))
	}
	in.fellBackTo = name
	return result, nil
}
