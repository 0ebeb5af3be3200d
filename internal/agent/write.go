package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"
)

const (
	maxEditBytes = 8 << 20
	// maxCounted is where counting an ambiguous edit's matches stops.
	maxCounted = 100
)

type writeInput struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

func (in writeInput) subject() string { return in.Path }

func (in writeInput) run(_ context.Context, a *Agent) (string, error) {
	at, err := a.locateWritable(in.Path)
	if err != nil {
		return "", err
	}
	defer at.root.Close()
	head, old, err := at.readUpTo(pageBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	content := in.Content
	if 2*strings.Count(head, "\r\n") > strings.Count(head, "\n") {
		content = toCRLF(content)
	}
	if err := at.replace(content, old); err != nil {
		return "", err
	}
	return fmt.Sprintf("wrote %d bytes to %s", len(content), in.Path), nil
}

type editInput struct {
	Path string `json:"path"`
	Old  string `json:"old" jsonschema:"Exact text, with enough around it to be unique"`
	New  string `json:"new"`
}

func (in editInput) subject() string { return in.Path }

func (in editInput) run(_ context.Context, a *Agent) (string, error) {
	at, err := a.locateWritable(in.Path)
	if err != nil {
		return "", err
	}
	defer at.root.Close()
	text, old, err := at.readUpTo(maxEditBytes + 1)
	switch {
	case err != nil:
		return "", err
	case len(text) > maxEditBytes:
		return "", fmt.Errorf("%s is over %d MB; change it with shell", in.Path, maxEditBytes>>20)
	case strings.Contains(text[:min(len(text), sniffBytes)], "\x00"):
		return "", fmt.Errorf("%s is a binary file; change it with shell", in.Path)
	}

	start, end, err := findOnce(text, toLF(in.Old))
	if err == nil {
		err = checkEncoding(text, start, in.New)
	}
	if err != nil {
		return "", fmt.Errorf("%s is unchanged: %w", in.Path, err)
	}
	replacement := toLF(in.New)
	if usesCRLF(text, start) {
		replacement = toCRLF(replacement)
	}
	if err := at.replace(text[:start]+replacement+text[end:], old); err != nil {
		return "", err
	}
	return fmt.Sprintf("edited %s at line %d", in.Path, 1+strings.Count(text[:start], "\n")), nil
}

func (at location) readUpTo(limit int64) (string, fs.FileInfo, error) {
	file, info, err := at.open()
	if err != nil {
		return "", nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit))
	return string(data), info, at.explain(err)
}

// findOnce returns the only span of text that is old, whatever its line endings.
func findOnce(text, old string) (start, end int, err error) {
	if old == "" {
		return 0, 0, errors.New(`"old" is empty; give the text to replace, or use write_file`)
	}
	plain := toLF(text)
	first, count := strings.Index(plain, old), 0
	// Each search starts one byte on, so that overlapping matches count too.
	for rest, i := plain, first; i >= 0 && count < maxCounted; i = strings.Index(rest, old) {
		rest, count = rest[i+1:], count+1
	}
	switch count {
	case 0:
		return 0, 0, errors.New(`"old" was not found; read the file and copy the text exactly, with its indentation`)
	case 1:
		start = skip(text, 0, first)
		return start, skip(text, start, len(old)), nil
	case maxCounted:
		return 0, 0, fmt.Errorf(`"old" occurs %d times or more; add the lines around it to pick one`, count)
	}
	return 0, 0, fmt.Errorf(`"old" occurs %d times; add the lines around it to pick one`, count)
}

// skip moves n bytes on from i, counting each CRLF as one.
func skip(text string, i, n int) int {
	for range n {
		if strings.HasPrefix(text[i:], "\r\n") {
			i++
		}
		i++
	}
	return i
}

// checkEncoding refuses an edit that would damage a file in some other encoding than UTF-8.
func checkEncoding(text string, start int, replacement string) error {
	switch {
	case utf8.ValidString(text):
	case utf8.RuneCountInString(replacement) != len(replacement):
		return errors.New(`it is not UTF-8, so "new" must be ASCII; for anything else use shell and iconv`)
	// In GBK and Shift JIS, a character's second byte can look like ASCII.
	case start > 0 && text[start-1] >= utf8.RuneSelf && text[start] >= '0':
		return errors.New(`it is not UTF-8, and "old" may begin inside a character; begin it elsewhere, or use shell`)
	}
	return nil
}

// usesCRLF goes by the line at i, since a file may mix endings.
func usesCRLF(text string, i int) bool {
	end := strings.LastIndexByte(text[:i], '\n')
	if next := strings.IndexByte(text[i:], '\n'); next >= 0 {
		end = i + next
	}
	return end > 0 && text[end-1] == '\r'
}

func toLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func toCRLF(text string) string { return strings.ReplaceAll(toLF(text), "\n", "\r\n") }
