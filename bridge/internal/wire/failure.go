package wire

import (
	"net/http"

	"github.com/ralphflow/ralphflow/llm"
)

// Status is the HTTP status with which a client is told of a failure.
func Status(failure *llm.Error) int {
	switch failure.Kind {
	case llm.RateLimited, llm.Quota:
		return http.StatusTooManyRequests
	case llm.Auth:
		return http.StatusUnauthorized
	case llm.Unavailable:
		if failure.Status >= http.StatusInternalServerError {
			return failure.Status
		}
		return http.StatusServiceUnavailable
	case llm.InvalidRequest:
		if failure.Status == http.StatusNotFound {
			return failure.Status
		}
	}
	return http.StatusBadRequest
}

// OpenAIError is a failure as Chat and Responses word it.
func OpenAIError(failure *llm.Error) Object {
	kind, code := "invalid_request_error", failure.Code
	switch failure.Kind {
	case llm.ContextOverflow:
		code = "context_length_exceeded"
	case llm.Auth:
		kind, code = "authentication_error", "invalid_api_key"
	case llm.Quota:
		kind, code = "insufficient_quota", "insufficient_quota"
	case llm.RateLimited:
		kind, code = "rate_limit_error", "rate_limit_exceeded"
	case llm.Unavailable:
		kind, code = "server_error", "server_error"
	}
	return Object{"error", Object{"message", failure.Error(), "type", kind, "param", Null, "code", OrNull(code)}}
}
