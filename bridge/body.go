package bridge

import (
	"errors"
	"io"
	"net/http"
	"time"
)

const (
	maxBody = 64 << 20
	// maxInFlight bounds the bodies of all requests together.
	maxInFlight = 1 << 30
	// firstBuffer is the most that a client is given on its word alone.
	firstBuffer = 4 << 20
	// clientTimeout is how long a client may take to send its body, or to take a piece of the reply.
	clientTimeout = time.Minute
)

var (
	errBodyTooLarge = errors.New("the body is over 64 MiB")
	errBusy         = errors.New("the requests under way hold 1 GiB already: try again shortly")
)

// readBody has answered the client if it reports false. The body counts as in
// flight until release is called.
func (h *Handler) readBody(w http.ResponseWriter, r *http.Request) (body []byte, release func(), ok bool) {
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		WriteError(w, r, http.StatusUnsupportedMediaType, "the body is compressed: turn off request compression in the client")
		return nil, func() {}, false
	}
	// A writer that has no deadlines has no connection to stall either.
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(clientTimeout))
	body, err := h.fill(r)
	held := int64(cap(body))
	release = func() { h.inFlight.Add(-held) }
	switch {
	case err == nil:
		_ = control.SetReadDeadline(time.Time{})
	case errors.Is(err, errBodyTooLarge):
		WriteError(w, r, http.StatusRequestEntityTooLarge, err.Error())
	case errors.Is(err, errBusy):
		w.Header().Set("Retry-After", "1")
		WriteError(w, r, http.StatusServiceUnavailable, err.Error())
	default:
		WriteError(w, r, http.StatusRequestTimeout, "the body was cut off, or did not arrive within a minute")
	}
	return body, release, err == nil
}

// fill is io.ReadAll that counts each buffer as in flight before it is made.
func (h *Handler) fill(r *http.Request) (body []byte, err error) {
	if r.ContentLength > maxBody {
		return nil, errBodyTooLarge
	}
	// The byte to spare shows the end without another buffer.
	whole, size := maxBody+1, 64<<10
	if r.ContentLength > 0 {
		whole, size = int(r.ContentLength)+1, firstBuffer
	}
	for ; ; size *= 4 {
		extra := int64(min(size, whole) - cap(body))
		if h.inFlight.Add(extra) > maxInFlight {
			h.inFlight.Add(-extra)
			return body, errBusy
		}
		body = append(make([]byte, 0, min(size, whole)), body...)
		for len(body) < cap(body) && err == nil {
			var n int
			n, err = r.Body.Read(body[len(body):cap(body)])
			body = body[:len(body)+n]
		}
		switch {
		case len(body) == whole:
			return body, errBodyTooLarge
		case errors.Is(err, io.EOF):
			return body, nil
		case err != nil:
			return body, err
		}
	}
}

// write gives up on a client that does not read.
func write(w http.ResponseWriter, data []byte) error {
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(clientTimeout)) // As in readBody.
	_, err := w.Write(data)
	return err
}
