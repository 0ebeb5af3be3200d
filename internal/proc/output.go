package proc

import (
	"io"
	"os"
	"strings"
	"sync"

	"github.com/ralphflow/ralphflow/internal/clip"
)

// capture reads a command's pipe for as long as anything writes to it.
type capture struct {
	pipe *os.File
	kept ends
	// paused is closed when the first copy has stopped, at the end of the pipe or for finish.
	paused chan struct{}
	// finished is closed when the command's output has been taken.
	finished chan struct{}
}

func startCapture(pipe *os.File, limit int, stream io.Writer) *capture {
	c := &capture{pipe: pipe, kept: ends{limit: limit, stream: stream}, paused: make(chan struct{}), finished: make(chan struct{})}
	go func() {
		_, _ = io.Copy(&c.kept, pipe)
		close(c.paused)
	}()
	return c
}

// finish returns all that has been written so far, and whether a background
// process still holds the pipe. What that one writes later is discarded.
func (c *capture) finish() (output string, stillOpen bool) {
	defer close(c.finished)
	stillOpen = c.catchUp()
	return c.kept.take(), stillOpen
}

// close lets go of the pipe, though not before finish has emptied it.
func (c *capture) close() {
	<-c.finished
	_ = c.pipe.Close()
}

// ends keeps the start and the end of a stream of any length.
type ends struct {
	limit int

	mu sync.Mutex
	// stream, if set, gets all of it.
	stream io.Writer
	total  int64
	// Each holds more than take will use, so that it can see where characters start.
	head, tail []byte
}

func (e *ends) Write(p []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.stream != nil {
		_, _ = e.stream.Write(p) // The pipe must be drained regardless.
	}
	e.total += int64(len(p))
	e.head = append(e.head, p[:min(len(p), e.limit-len(e.head))]...)
	e.tail = append(e.tail, p...)
	if excess := len(e.tail) - e.limit - 1; excess > e.limit {
		e.tail = e.tail[:copy(e.tail, e.tail[excess:])]
	}
	return len(p), nil
}

// take returns the text and frees the memory that held it.
func (e *ends) take() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	text := string(e.head)
	if e.total > int64(e.limit) {
		head, tail := clip.Head(text, e.limit/3), clip.Tail(string(e.tail), e.limit-e.limit/3)
		text = clip.Join(head, e.total-int64(len(head)+len(tail)), tail)
	}
	e.head, e.tail, e.stream = nil, nil, nil
	return strings.ToValidUTF8(text, "\uFFFD")
}
