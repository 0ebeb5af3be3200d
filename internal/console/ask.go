package console

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
)

// Ask puts a question and waits for a line that is not blank. The error is
// io.EOF or ctx's when the person declines to answer.
func (s *Screen) Ask(ctx context.Context, in *bufio.Reader, question string) (string, error) {
	type answer struct {
		line string
		err  error
	}
	for {
		fmt.Fprint(s.out, s.paint(Bold, question), " ")
		answers := make(chan answer, 1)
		go func() {
			line, err := in.ReadString('\n')
			answers <- answer{strings.TrimSpace(line), err}
		}()
		var got answer
		select {
		case got = <-answers:
		case <-ctx.Done():
			got.err = ctx.Err()
		}
		if got.err != nil {
			fmt.Fprintln(s.out)
			return "", got.err
		}
		if got.line != "" {
			return got.line, nil
		}
	}
}

// DiscardTypeAhead forgets what was typed before a question could be seen.
func DiscardTypeAhead(terminal *os.File, in *bufio.Reader) error {
	_, err := in.Discard(in.Buffered())
	return errors.Join(err, flushInput(int(terminal.Fd())))
}
