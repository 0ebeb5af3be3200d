// Package sse reads server-sent events as model servers really write them.
//
// A reader that follows the standard, such as go-sse, discards three things
// that carry replies and errors: a last event with no blank line after it,
// llama.cpp's "error:" field, and a body that is not an event stream at all.
package sse

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
)

// maxFrame bounds one line, one event, and all the stray text of a stream.
const maxFrame = 8 << 20

// ErrTooLarge reports a frame over maxFrame.
var ErrTooLarge = errors.New("one piece of the reply is over 8 MiB")

// Kind says where a frame's bytes were found.
type Kind int

// The kinds of frame.
const (
	// Data is the data lines of one event, joined.
	Data Kind = iota
	// Failure is an "error:" field, or the data of an event named "error".
	Failure
	// Stray is a line that is no field of an event.
	Stray
	// Unterminated is data that the stream ended in, which may be cut short.
	Unterminated
)

// Frame is one piece of a stream. Bytes is valid until the next frame.
type Frame struct {
	Kind  Kind
	Bytes []byte
}

// Read yields the frames of r, and then the read error if there was one.
func Read(r io.Reader) iter.Seq2[Frame, error] {
	return func(yield func(Frame, error) bool) {
		lines := bufio.NewScanner(r)
		lines.Buffer(nil, maxFrame)
		lines.Split(new(lineSplitter).split)
		var p parser
		for lines.Scan() {
			frame := p.line(lines.Bytes())
			if len(p.data) > maxFrame || p.strayBytes > maxFrame {
				yield(Frame{}, ErrTooLarge)
				return
			}
			if len(frame.Bytes) > 0 && !yield(frame, nil) {
				return
			}
		}
		if last := p.dispatch(Unterminated); len(last.Bytes) > 0 && !yield(last, nil) {
			return
		}
		if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
			yield(Frame{}, ErrTooLarge)
		} else if err != nil {
			yield(Frame{}, err)
		}
	}
}

type parser struct {
	data       []byte
	event      string
	strayBytes int
}

// line returns the frame that a line completes, or an empty one.
func (p *parser) line(line []byte) Frame {
	line = bytes.TrimPrefix(line, []byte("\ufeff"))
	if len(line) == 0 {
		return p.dispatch(Data)
	}
	field, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimPrefix(value, []byte(" "))
	switch string(field) {
	case "data":
		p.data = append(append(p.data, value...), '\n')
	case "event":
		p.event = string(value)
	case "error":
		return Frame{Failure, value}
	case "", "id", "retry":
	default:
		p.strayBytes += len(line) + 1
		return Frame{Stray, line}
	}
	return Frame{}
}

func (p *parser) dispatch(kind Kind) Frame {
	frame := Frame{kind, bytes.TrimSpace(p.data)}
	switch p.event {
	case "error":
		frame.Kind = Failure
	case "ping": // A keep-alive, whose data need not be JSON.
		frame = Frame{}
	}
	p.data, p.event = p.data[:0], ""
	return frame
}

// lineSplitter ends lines at LF, CR or CRLF.
type lineSplitter struct {
	// searched keeps a long line that comes in small reads from being searched
	// from its start each time.
	searched int
	afterCR  bool
}

func (s *lineSplitter) split(data []byte, atEOF bool) (int, []byte, error) {
	start := 0
	if s.afterCR && len(data) > 0 && data[0] == '\n' {
		start = 1
	}
	from := max(start, s.searched)
	if i := bytes.IndexAny(data[from:], "\r\n"); i >= 0 {
		end := from + i
		s.searched, s.afterCR = 0, data[end] == '\r'
		return end + 1, data[start:end], nil
	}
	if atEOF && len(data) > start {
		s.searched = 0
		return len(data), data[start:], nil
	}
	s.searched = len(data)
	return 0, nil, nil
}
