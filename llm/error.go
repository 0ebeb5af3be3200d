package llm

import (
	"fmt"
	"time"
)

// ErrorKind sorts failures by what the caller should do about them.
type ErrorKind string

// The kinds of failure.
const (
	// Unavailable is an outage, a timeout, or a cut or garbled stream.
	Unavailable ErrorKind = "unavailable"
	RateLimited ErrorKind = "rate_limited"
	// Quota is a spent balance or allowance.
	Quota ErrorKind = "quota"
	// Auth is a missing or refused key.
	Auth ErrorKind = "auth"
	// ContextOverflow is a request too long for the model's window.
	ContextOverflow ErrorKind = "context_overflow"
	// InvalidRequest is anything else that would fail the same way again.
	InvalidRequest ErrorKind = "invalid_request"
)

// Error is a failed model call. It never holds a key.
type Error struct {
	// Kind is never empty.
	Kind ErrorKind
	// Provider is empty for a failure that came before any was asked.
	Provider string
	// Status is the HTTP status, or 0 where there was none.
	Status int
	// Code is the provider's own error code, if it gave one.
	Code string
	// Message is for people, and its wording may change.
	Message string
	// RetryAfter is how long the provider asked the caller to wait, if it did.
	RetryAfter time.Duration
}

// Error returns the Message, after the provider and the status where there are any.
func (e *Error) Error() string {
	text := e.Message
	if e.Status != 0 {
		text = fmt.Sprintf("HTTP %d: %s", e.Status, text)
	}
	if e.Provider != "" {
		text = e.Provider + ": " + text
	}
	return text
}

// Retryable reports whether the same request may succeed later.
func (e *Error) Retryable() bool {
	return e.Kind == Unavailable || e.Kind == RateLimited
}
