package bridge

import (
	"bytes"
	"context"
	"io"
	"iter"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/ralphflow/ralphflow/bridge/internal/chat"
	"github.com/ralphflow/ralphflow/llm"
)

const (
	maxRetries   = 2
	firstBackoff = 250 * time.Millisecond
	// maxRetryAfter is the longest wait that is not left to the caller.
	maxRetryAfter = time.Minute
	maxErrorBody  = 64 << 10
)

// Stream implements llm.Client. It retries an outage or a rate limit twice, but
// never once an event has been yielded.
func (b *Bridge) Stream(ctx context.Context, req *llm.Request) iter.Seq2[llm.Event, error] {
	return func(yield func(llm.Event, error) bool) {
		c, err := b.prepare(req)
		if err == nil {
			err = c.run(ctx, func(event llm.Event) bool { return yield(event, nil) })
		}
		if err != nil {
			yield(llm.Event{}, err)
		}
	}
}

// call is one request, over all its attempts.
type call struct {
	client   *http.Client
	upstream *upstream
	target   *chat.Target
	history  []llm.Item
	body     []byte
	// delivered is set once the caller has seen part of a reply.
	delivered bool
}

func (b *Bridge) prepare(req *llm.Request) (*call, error) {
	model, u, refused := b.route(req.Model)
	if refused != nil {
		return nil, refused
	}
	target := &chat.Target{
		Model: model.Model,
		// A signature is no good to another model, even at the same provider.
		Issuer:          u.name + "/" + model.Model,
		MaxOutputTokens: model.MaxOutputTokens,
		Quirks:          u.quirks,
	}
	body, err := chat.EncodeRequest(req, target)
	if err != nil {
		return nil, refusal(llm.InvalidRequest, "%v", err)
	}
	return &call{client: b.client, upstream: u, target: target, history: req.Input, body: body}, nil
}

func (c *call) run(ctx context.Context, emit func(llm.Event) bool) error {
	delays := backoff.ExponentialBackOff{
		InitialInterval: firstBackoff, Multiplier: 4, RandomizationFactor: 0.2, MaxInterval: maxRetryAfter,
	}
	for retries := 0; ctx.Err() == nil; retries++ {
		err := c.attempt(ctx, emit)
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			break
		}
		failure := c.upstream.explain(err)
		if c.delivered || !failure.Retryable() || retries == maxRetries || failure.RetryAfter > maxRetryAfter {
			return failure
		}
		select {
		case <-time.After(max(delays.NextBackOff(), failure.RetryAfter)):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// attempt returns nil when the reply is complete or the caller has left.
func (c *call) attempt(ctx context.Context, emit func(llm.Event) bool) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.upstream.endpoint.String(), bytes.NewReader(c.body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "text/event-stream, application/json")
	request.Header.Set("User-Agent", "ralphflow")
	if c.upstream.key != "" {
		request.Header.Set("Authorization", "Bearer "+c.upstream.key)
	}

	watch := watchSilence(cancel)
	defer watch.timer.Stop()
	response, err := c.client.Do(request)
	if err != nil {
		return causeOf(ctx, err)
	}
	defer response.Body.Close()
	watch.body = response.Body
	if response.StatusCode >= http.StatusMultipleChoices {
		return c.rejection(response, watch)
	}

	for event, err := range chat.DecodeReply(watch, chat.NewAssembler(c.history, c.target)) {
		if err != nil {
			return causeOf(ctx, err)
		}
		if event.Type == llm.Completed {
			watch.drain()
		}
		c.delivered = true
		if !emit(event) {
			break
		}
	}
	return nil
}

func (c *call) rejection(response *http.Response, body io.Reader) *llm.Error {
	if location, err := response.Location(); err == nil && response.StatusCode < http.StatusBadRequest {
		return &llm.Error{
			Kind:    llm.InvalidRequest,
			Status:  response.StatusCode,
			Message: "not following a redirect to " + display(location) + ": if that is the right server, put it in the base URL",
		}
	}
	// If the body is cut, the status still says what happened.
	text, _ := io.ReadAll(io.LimitReader(body, maxErrorBody))
	failure := chat.DecodeError(response.StatusCode, text, c.target)
	if wait := retryAfter(response.Header.Get("Retry-After")); wait > 0 {
		failure.RetryAfter = wait
	}
	return failure
}
