package agent

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/ralphflow/ralphflow/internal/clip"
)

const (
	pageLines = 2000
	pageBytes = 32 << 10
	// sniffBytes is how much of a file decides whether it is binary, as in git.
	sniffBytes = 8000
)

type readInput struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty" jsonschema:"First line, from 1"`
	Limit  int    `json:"limit,omitempty" jsonschema:"Number of lines"`
}

func (in readInput) subject() string { return in.Path }

func (in readInput) run(ctx context.Context, a *Agent) (string, error) {
	if in.Offset < 0 {
		return "", errors.New(`"offset" counts lines from 1; for the end of a file use tail in shell`)
	}
	at, err := a.locate(in.Path)
	if err != nil {
		return "", err
	}
	defer at.root.Close()
	file, info, err := at.open()
	if err != nil {
		return "", err
	}
	defer file.Close()

	r := bufio.NewReaderSize(file, 2*pageBytes)
	if startsBinary(r) {
		return "", fmt.Errorf("%s is a binary file of %d bytes; inspect it with shell", in.Path, info.Size())
	}
	page, err := in.page(ctx, r)
	if !utf8.ValidString(page) {
		page = withNote(page, "the file is not UTF-8; \uFFFD stands for bytes that cannot be shown")
	}
	return page, at.explain(err)
}

func (in readInput) page(ctx context.Context, r *bufio.Reader) (string, error) {
	first, limit := max(in.Offset, 1), pageLines
	if in.Limit > 0 {
		limit = in.Limit
	}
	var page strings.Builder
	var note string
	lines, err := eachLine(ctx, r, func(n int, line []byte) bool {
		switch {
		case n < first:
		case n == first && len(line) > pageBytes:
			page.WriteString(clip.Head(string(line), pageBytes))
			note = fmt.Sprintf("line %d is cut at %d bytes, and shell can show the rest; later lines start at offset=%d", n, pageBytes, n+1)
		case n-first >= limit || page.Len()+len(line) > pageBytes:
			note = fmt.Sprintf("lines %d-%d shown; read on with offset=%d", first, n-1, n)
		default:
			page.Write(line)
		}
		return note == ""
	})
	switch {
	case err != nil:
		return "", err
	case note != "":
		return withNote(page.String(), "%s", note), nil
	case lines == 0:
		return "[the file is empty]", nil
	case lines < first:
		return "", fmt.Errorf("offset %d is past the last line, which is %d", first, lines)
	}
	return page.String(), nil
}

func startsBinary(r *bufio.Reader) bool {
	head, _ := r.Peek(sniffBytes)
	return bytes.IndexByte(head, 0) >= 0
}

// eachLine calls visit until it returns false, and returns the last line's
// number. Of a line longer than r's buffer, visit sees only the start.
func eachLine(ctx context.Context, r *bufio.Reader, visit func(n int, line []byte) bool) (int, error) {
	n, midLine := 0, false
	for ctx.Err() == nil {
		piece, err := r.ReadSlice('\n')
		if len(piece) > 0 && !midLine {
			if n++; !visit(n, piece) {
				return n, nil
			}
		}
		midLine = errors.Is(err, bufio.ErrBufferFull)
		if errors.Is(err, io.EOF) {
			return n, nil
		}
		if err != nil && !midLine {
			return n, err
		}
	}
	return n, ctx.Err()
}
