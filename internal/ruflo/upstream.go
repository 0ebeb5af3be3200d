package ruflo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/ralphflow/ralphflow/internal/clip"
)

// forward asks the model once.
func (in *invocation) forward(ctx context.Context, chat object) (*completion, error) {
	ctx, cancel := context.WithTimeout(ctx, in.limits.UpstreamTimeout)
	defer cancel()
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, "/v1/chat/completions", bytes.NewReader(encode(chat)))
	if err != nil {
		return nil, stageFailed(stageUpstream, err)
	}
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set(requestIDHeader, headerText(in.id))
	w := &recorder{header: http.Header{}}
	in.service.chat.ServeHTTP(w, r)

	reply, ok := readCompletion(w.body.Bytes())
	switch {
	case ok && w.status == http.StatusOK:
		in.events.model, in.events.usage = cmp.Or(reply.body.text("model"), in.events.model), in.events.usage.plus(reply.usage)
		in.events.step("forwarded")
		return reply, nil
	case ctx.Err() != nil:
		f := stageFailed(stageUpstream, explainTimeout(ctx.Err(), "upstream_timeout", in.limits.UpstreamTimeout))
		f.status = http.StatusServiceUnavailable
		return nil, f
	}
	return nil, w.failure()
}

// recorder keeps the Chat handler's response.
type recorder struct {
	header http.Header
	status int
	body   bytes.Buffer
}

func (w *recorder) Header() http.Header { return w.header }

func (w *recorder) WriteHeader(status int) { w.status = cmp.Or(w.status, status) }

func (w *recorder) Write(p []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	return w.body.Write(p)
}

func (w *recorder) failure() *failure {
	if w.status <= http.StatusOK {
		return stageFailed(stageUpstream, errors.New("the reply is not a chat completion; check the provider with `ralphflow doctor --online`"))
	}
	body, _ := decode[struct{ Error struct{ Message string } }](w.body.Bytes())
	f := stageFailed(stageUpstream, fmt.Errorf("HTTP %d: %s", w.status, clip.Line(cmp.Or(body.Error.Message, w.body.String()), 2000)))
	if w.status > http.StatusNotImplemented || w.status == http.StatusTooManyRequests || w.status == http.StatusRequestTimeout {
		f.status, f.retryAfter = http.StatusServiceUnavailable, w.header.Get("Retry-After")
	}
	return f
}
