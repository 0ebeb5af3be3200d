package bridge

import (
	"context"
	"errors"
	"iter"
	"log/slog"
	"net/http"
	"time"

	"github.com/ralphflow/ralphflow/bridge/internal/adapt"
	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/llm"
)

// Stream implements llm.Client. It retries an outage or a rate limit, and then
// tries the model's fallbacks, but does neither once an event has been yielded.
func (b *Bridge) Stream(ctx context.Context, req *llm.Request) iter.Seq2[llm.Event, error] {
	return func(yield func(llm.Event, error) bool) {
		x := exchange{bridge: b, logger: b.logger, emit: func(event llm.Event) bool { return yield(event, nil) }}
		x.dropped = func(provider, what string) { b.logger.Warn("not passed on", "provider", provider, "what", what) }
		if err := x.run(ctx, req.Model, req); err != nil {
			yield(llm.Event{}, err)
		}
	}
}

// exchange is one request, over all its models and attempts.
type exchange struct {
	bridge *Bridge
	logger *slog.Logger
	// emit returns false to abandon the reply, and sets abandoned if the reply is at fault.
	emit      func(llm.Event) bool
	abandoned error
	dropped   func(provider, what string)
	// quiet is set if nothing is shown until the reply is whole, so that even
	// one that is cut can be tried again.
	quiet bool

	// The rest is for a Handler, and may be left out.
	client string
	header http.Header
	// fit returns the request in a size that suits the model. overflow is what
	// the provider said of the size before, if anything.
	fit       func(ctx context.Context, req *llm.Request, to destination, overflow *llm.Error) (*llm.Request, error)
	forwarded func(body []byte)
	// accepted is called when a provider begins to answer, and waiting before each read of the answer.
	accepted, waiting func()
	record            func(to destination, usage llm.Usage, took time.Duration, err error)

	delivered bool
}

// destination is a model and the way to it.
type destination struct {
	Model
	upstream *upstream
	// last is set if no fallback is left.
	last bool
}

func (x *exchange) run(ctx context.Context, name string, req *llm.Request) error {
	first, _ := x.bridge.entry(x.bridge.plainName(name))
	var failure *llm.Error
	for i, name := range append([]string{name}, first.Fallback...) {
		if failure != nil {
			x.logger.Warn("falling back", "model", name, "error", failure.Error())
		}
		model, u, refused := x.bridge.route(name)
		if refused != nil {
			// A fallback that is not set up must not hide why it was needed.
			if failure == nil {
				failure = refused
			} else {
				failure.Message += "; its fallback failed too: " + refused.Message
			}
			if refused.Kind == llm.Auth || i > 0 {
				continue
			}
			break
		}
		err := x.ask(ctx, req, destination{model, u, i == len(first.Fallback)})
		var ok bool
		if failure, ok = errors.AsType[*llm.Error](err); !ok {
			return err
		}
		if x.delivered || failure.Kind == llm.InvalidRequest || failure.Kind == llm.ContextOverflow {
			break
		}
	}
	return failure
}

var aboutImages = lazy.Regexp(`(?i)image|vision|multimodal`)

// ask sends a request to one model, and again in another form if the provider's
// refusal shows what would do.
func (x *exchange) ask(ctx context.Context, req *llm.Request, to destination) (err error) {
	var overflow *llm.Error
	for {
		fitted := req
		if x.fit != nil {
			if fitted, err = x.fit(ctx, req, to, overflow); err != nil {
				return err
			}
		}
		err = x.send(ctx, fitted, to)
		failure, ok := errors.AsType[*llm.Error](err)
		switch {
		case !ok || x.delivered:
			return err
		case failure.Kind == llm.ContextOverflow && x.fit != nil && overflow == nil:
			overflow = failure
		case failure.Kind == llm.InvalidRequest && !to.TextOnly && aboutImages().MatchString(failure.Message) && adapt.HasImages(fitted):
			x.logger.Warn("trying again without images", "provider", to.Provider, "error", failure.Error())
			to.TextOnly = true
		default:
			return err
		}
	}
}

func (x *exchange) send(ctx context.Context, req *llm.Request, to destination) error {
	u := to.upstream
	target := &wire.Target{
		Protocol: u.protocol.name, Client: x.client, Model: to.Model.Model,
		// A signature is no good to another model, even at the same provider.
		Issuer:          u.name + "/" + to.Model.Model,
		MaxOutputTokens: to.MaxOutputTokens, TextOnly: to.TextOnly, Quirks: u.quirks,
	}
	reported := map[string]bool{}
	target.Dropped = func(what string) {
		if !reported[what] {
			reported[what] = true
			x.dropped(u.name, what)
		}
	}
	adapted, names, err := adapt.Request(req, target)
	if err != nil {
		return refusal(llm.InvalidRequest, "%v", err)
	}
	body, err := u.protocol.encodeRequest(adapted, target)
	if err != nil {
		return refusal(llm.InvalidRequest, "%v", err)
	}
	if x.forwarded != nil {
		x.forwarded(body)
	}
	c := call{exchange: x, to: to, target: target, names: names, history: req.Input, body: body}
	start := time.Now()
	err = c.run(ctx)
	if x.record != nil {
		x.record(to, c.usage, time.Since(start), err)
	}
	return err
}
