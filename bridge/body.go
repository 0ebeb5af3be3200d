package bridge

import (
	"errors"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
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

// body is a request's body, which counts as in flight until it is released:
// what is decoded from it takes as much again.
type body struct {
	data     []byte
	inFlight *atomic.Int64
	held     int
}

// spareBuffers saves most of a request's garbage, since none of a body outlives its decoding.
var spareBuffers sync.Pool

// recycle gives up the data.
func (b *body) recycle() {
	if cap(b.data) <= firstBuffer {
		spareBuffers.Put(new(b.data[:0]))
	}
	b.data = nil
}

func (b *body) release() { b.inFlight.Add(-int64(b.held)) }

// read has answered the client if it reports false.
func (b *body) read(w http.ResponseWriter, r *http.Request) bool {
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		WriteError(w, r, http.StatusUnsupportedMediaType, "the body is compressed: turn off request compression in the client")
		return false
	}
	// A writer that has no deadlines has no connection to stall either.
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(clientTimeout))
	switch err := b.fill(r); {
	case err == nil:
		_ = control.SetReadDeadline(time.Time{})
		return true
	case errors.Is(err, errBodyTooLarge):
		WriteError(w, r, http.StatusRequestEntityTooLarge, err.Error())
	case errors.Is(err, errBusy):
		w.Header().Set("Retry-After", "1")
		WriteError(w, r, http.StatusServiceUnavailable, err.Error())
	default:
		WriteError(w, r, http.StatusRequestTimeout, "the body was cut off, or did not arrive within a minute")
	}
	return false
}

// fill is io.ReadAll that counts each buffer as in flight before it is made.
func (b *body) fill(r *http.Request) (err error) {
	if r.ContentLength > maxBody {
		return errBodyTooLarge
	}
	// The byte to spare shows the end without another buffer.
	whole, size := maxBody+1, 64<<10
	if r.ContentLength > 0 {
		whole, size = int(r.ContentLength)+1, firstBuffer
	}
	if spare, ok := spareBuffers.Get().(*[]byte); ok {
		b.data = *spare
	}
	for ; err == nil; size *= 4 {
		extra := min(size, whole) - b.held
		if b.held += extra; b.inFlight.Add(int64(extra)) > maxInFlight {
			return errBusy
		}
		if cap(b.data) < b.held {
			b.data = append(make([]byte, 0, b.held), b.data...)
		}
		for len(b.data) < b.held && err == nil {
			var n int
			n, err = r.Body.Read(b.data[len(b.data):b.held])
			b.data = b.data[:len(b.data)+n]
		}
		if len(b.data) == whole {
			return errBodyTooLarge
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// write gives up on a client that does not read.
func write(w http.ResponseWriter, data []byte) error {
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(clientTimeout)) // As in read.
	_, err := w.Write(data)
	return err
}
