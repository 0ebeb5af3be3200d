// Package probe tries a model for real, and says which layer is the first to fail.
package probe

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
	"github.com/ralphflow/ralphflow/llm"
)

// callTimeout leaves a local server the time to load its model.
const callTimeout = 5 * time.Minute

// ollamaTag is what Ollama lists after a name, and does not need.
const ollamaTag = ":latest"

// Layer is one thing that must work. Each rests on those before it.
type Layer int

// The layers. All comes after the last.
const (
	Reach Layer = iota
	Key
	Model
	ToolCall
	All
)

// Result is how far a model got.
type Result struct {
	// Failed is the first layer that failed, or All if none did.
	Failed Layer
	Err    error
	// Next is what to do about Err.
	Next string
	// Unlisted is set for a model that is missing from its provider's list.
	Unlisted bool
}

// Try makes two short calls to a resolved model, with none of its fallbacks.
func Try(ctx context.Context, routing bridge.Config, model bridge.Model) Result {
	const name = "probe"
	model.Fallback = nil
	b, err := bridge.New(bridge.Config{Providers: routing.Providers, Models: map[string]bridge.Model{name: model}, Getenv: routing.Getenv})
	if err != nil {
		return Result{Failed: Reach, Err: err, Next: "Put the provider's settings right."}
	}
	listed, err := b.ListModels(ctx, model.Provider)
	if result, failed := belowModel(err); failed {
		return result
	}
	if failure, ok := errors.AsType[*llm.Error](err); ok && failure.Status == 0 {
		return Result{Failed: Reach, Err: err, Next: "Check whether base_url should be http or https, and that this machine trusts the server's certificate."}
	}
	// A list may be public, and may leave out aliases, so only a call settles the key and the name.
	unlisted := len(listed) > 0 && !slices.Contains(listed, model.Model) && !slices.Contains(listed, model.Model+ollamaTag)
	calling, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	answered, err := roundTrip(calling, b, name)
	result := judge(err, answered, unlisted)
	if result.Unlisted = unlisted; result.Failed == Model && unlisted {
		result.Next += "\n" + yamlfile.Suggest(model.Model, "It lists", listed)
	}
	return result
}

// belowModel recognises the failures that no other model of the provider would escape.
func belowModel(err error) (Result, bool) {
	failure, ok := errors.AsType[*llm.Error](err)
	switch {
	case ok && failure.Kind == llm.Unavailable && failure.Status == 0:
		return Result{Failed: Reach, Err: err, Next: "Check that the server is up, and its base_url and any proxy settings."}, true
	case ok && failure.Kind == llm.Auth:
		return Result{Failed: Key, Err: err, Next: "Export a key that this provider accepts."}, true
	case ok && failure.Kind == llm.Quota:
		return Result{Failed: Key, Err: err, Next: "Add credit to the key's account, or use another key."}, true
	}
	return Result{}, false
}

// judge finds the layer at fault for the error of a round trip.
func judge(err error, answered, unlisted bool) Result {
	if err == nil {
		return Result{Failed: All}
	}
	if result, failed := belowModel(err); failed && !answered {
		return result
	}
	failure, refused := errors.AsType[*llm.Error](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return Result{Failed: ToolCall, Err: fmt.Errorf("no answer in %s", callTimeout), Next: "Look at the server's load and its log."}
	case refused && !answered && (failure.Status == http.StatusNotFound || unlisted && failure.Kind == llm.InvalidRequest):
		return Result{Failed: Model, Err: err, Next: "Name a model that this provider serves, and check its base_url and protocol."}
	case refused && !answered && failure.Status/100 == 3:
		return Result{Failed: Reach, Err: err, Next: "Put the provider's base_url right."}
	case refused && failure.Retryable():
		return Result{Failed: ToolCall, Err: err, Next: "Try again later, or look at the server's log."}
	}
	return Result{Failed: ToolCall, Err: err, Next: "Use a model that can call tools, on a server that has them switched on: llama.cpp needs --jinja."}
}
