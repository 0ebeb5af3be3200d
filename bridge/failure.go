package bridge

import (
	"cmp"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/ralphflow/ralphflow/bridge/internal/anthropic"
	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

// WriteError answers with an error in the protocol that the request's path belongs
// to. It is for whatever stands in front of a Handler, such as a check of keys.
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

func (p *protocol) encodeError(failure *llm.Error) (int, wire.Object) {
	if p.name == wire.Anthropic {
		return anthropic.EncodeError(failure)
	}
	return wire.Status(failure), wire.OpenAIError(failure)
}
