package bridge

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/ralphflow/ralphflow/bridge/internal/adapt"
	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/llm"
)

const (
	defaultRetries = 2
	firstBackoff   = 250 * time.Millisecond
	// maxRetryAfter is the longest wait that is not left to the caller, and
	// maxWaitForFirstChoice the longest that is better than a fallback.
	maxRetryAfter         = time.Minute
	maxWaitForFirstChoice = 5 * time.Second
	maxErrorBody          = 64 << 10
	requestIDHeader       = "X-Ruflo-Request-Id"
)

// call is one body for one model, over all its attempts.
type call struct {
	*exchange
	to      destination
	target  *wire.Target
	names   *adapt.Names
	history []llm.Item
	body    []byte
	usage   llm.Usage
}

func (c *call) run(ctx context.Context) error {
	delays := backoff.ExponentialBackOff{
		InitialInterval: firstBackoff, Multiplier: 4, RandomizationFactor: 0.2, MaxInterval: maxRetryAfter,
	}
	patience := maxWaitForFirstChoice
	if c.to.last {
		patience = maxRetryAfter
	}
	for retries := 0; ctx.Err() == nil; retries++ {
		err := c.attempt(ctx)
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			break
		}
		failure := c.to.upstream.explain(err)
		if c.delivered || !failure.Retryable() || retries == c.to.upstream.retries || failure.RetryAfter > patience {
			return failure
		}
		wait := max(delays.NextBackOff(), failure.RetryAfter)
		c.logger.Info("trying again", "in", wait.Round(time.Millisecond).String(), "error", failure.Error())
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// attempt returns nil when the reply is complete or the caller has left.
func (c *call) attempt(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	u := c.to.upstream
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, u.endpoint.String(), bytes.NewReader(c.body))
	if err != nil {
		return err
	}
	request.Header = c.requestHeader()

	watch := watchSilence(u.idleTimeout, cancel)
	defer watch.timer.Stop()
	response, err := u.client.Do(request)
	if err != nil {
		return causeOf(ctx, err)
	}
	defer response.Body.Close()
	watch.body = response.Body
	if response.StatusCode >= http.StatusMultipleChoices {
		return rejection(response, watch, c.target)
	}
	if c.accepted != nil {
		c.accepted()
	}
	watch.beforeRead = c.waiting

	decoder := u.protocol.newDecoder(c.history, c.target)
	defer func() { c.spend(decoder.Spent()) }()
	for event, err := range c.names.Restore(wire.DecodeReply(watch, decoder, c.target)) {
		if err != nil {
			return causeOf(ctx, err)
		}
		if event.Type == llm.Completed {
			event.Response.Model = c.target.Issuer
			defer watch.drain()
		}
		c.delivered = !c.quiet
		if !c.emit(event) {
			return c.abandoned
		}
	}
	return nil
}

func (c *call) spend(more llm.Usage) {
	c.usage.InputTokens += more.InputTokens
	c.usage.CachedTokens += more.CachedTokens
	c.usage.CacheWriteTokens += more.CacheWriteTokens
	c.usage.OutputTokens += more.OutputTokens
	c.usage.ReasoningTokens += more.ReasoningTokens
}

var credential = lazy.Regexp(`Key|Token|Auth|Secret`)

// requestHeader passes on only what cannot be a client's key.
func (c *call) requestHeader() http.Header {
	header := c.to.upstream.header()
	header.Set("Content-Type", "application/json")
	bothMessages := c.client == wire.Anthropic && c.target.Protocol == wire.Anthropic
	for name, values := range c.header {
		if name == requestIDHeader || bothMessages && strings.HasPrefix(name, "Anthropic-") && !credential().MatchString(name) {
			header[name] = values
		}
	}
	return header
}

func rejection(response *http.Response, body io.Reader, target *wire.Target) *llm.Error {
	if location, err := response.Location(); err == nil && response.StatusCode < http.StatusBadRequest {
		return &llm.Error{
			Kind:    llm.InvalidRequest,
			Status:  response.StatusCode,
			Message: "not following a redirect to " + display(location) + ": if that is the right server, put it in the base URL",
		}
	}
	// If the body is cut, the status still says what happened.
	text, _ := io.ReadAll(io.LimitReader(body, maxErrorBody))
	failure := wire.DecodeError(response.StatusCode, text, target)
	if wait := retryAfter(response.Header.Get("Retry-After")); wait > 0 {
		failure.RetryAfter = wait
	}
	return failure
}
