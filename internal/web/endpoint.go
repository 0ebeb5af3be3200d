package web

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/internal/driver"
)

// maxBody leaves room for the longest task, with escapes.
const maxBody = 4 * driver.MaxTask

// endpoint answers with its value as JSON, or with {"error": message}.
type endpoint func(*http.Request) (any, error)

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxBody)
	value, err := e(r)
	if err != nil {
		writeError(w, err)
		return
	}
	writeJSON(w, http.StatusOK, value)
}

// refusal is an error that knows its HTTP status.
type refusal struct {
	status int
	error
}

func refuse(status int, format string, args ...any) error {
	return refusal{status, fmt.Errorf(format, args...)}
}

func writeError(w http.ResponseWriter, err error) {
	status := http.StatusInternalServerError
	if refused, ok := errors.AsType[refusal](err); ok {
		status = refused.status
	} else if _, ok := errors.AsType[driver.UsageError](err); ok {
		status = http.StatusBadRequest
	} else if errors.Is(err, artifacts.ErrNoRun) || errors.Is(err, fs.ErrNotExist) {
		status = http.StatusNotFound
	}
	writeJSON(w, status, map[string]string{"error": err.Error()})
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // The page has gone.
}

// readBody decodes a request's JSON.
func readBody[T any](r *http.Request) (body T, err error) {
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	err = decoder.Decode(&body)
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		return body, refuse(http.StatusRequestEntityTooLarge, "that is over %d MB. Put long text in a file, and name the file", maxBody>>20)
	} else if err != nil {
		return body, refuse(http.StatusBadRequest, "the request cannot be read (%w). Reload the page", err)
	}
	return body, nil
}
