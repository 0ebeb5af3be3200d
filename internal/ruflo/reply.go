package ruflo

import (
	"errors"
	"fmt"
	"net/http"
	"time"
)

// writeTimeout keeps a client that does not read from holding its reply in memory.
const writeTimeout = time.Minute

// The stages that an error can name.
const (
	stageRequest  = "request"
	stageParse    = "parse"
	stageUpstream = "upstream"
	stageTools    = "tools"
	stageFormat   = "format"
)

// failure is an error as the client is told of it.
type failure struct {
	error
	status     int
	stage      string
	retryAfter string
}

func refuse(status int, format string, args ...any) error {
	return &failure{status: status, stage: stageRequest, error: fmt.Errorf(format, args...)}
}

func stageFailed(stage string, err error) *failure {
	return &failure{status: http.StatusInternalServerError, stage: stage, error: fmt.Errorf("the %s stage failed: %w", stage, err)}
}

// deliver writes the body, or else the failure.
func (in *invocation) deliver(w http.ResponseWriter, body object, err error) {
	status := http.StatusOK
	if f, failed := errors.AsType[*failure](err); failed {
		status, body = f.status, object{"error": encode(map[string]string{"stage": f.stage, "message": f.Error()})}
		if f.retryAfter != "" {
			w.Header().Set("Retry-After", f.retryAfter)
		}
		in.events.failed(f)
	}
	body.set("request_id", in.id)
	body.set("ruflo_version", Version)
	if in.fellBackTo != "" {
		body.set("fallback_adapter", in.fellBackTo)
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set(requestIDHeader, headerText(in.id))
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(writeTimeout)) // Not every writer has one.
	w.WriteHeader(status)
	_, _ = w.Write(append(encode(body), '\n')) // A client that has gone cannot be told.
	in.events.delivered(status)
}
