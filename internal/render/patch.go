package render

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// Patch is some lines of one file's diff.
type Patch struct {
	Lines []Line `json:"lines"`
	// More says that lines follow these.
	More bool `json:"more"`
	// Binary is a guess, which whoever wrote the file can sway. So the lines are there all the same.
	Binary bool `json:"binary"`
	// Modes has git's words on a change of permissions.
	Modes []string `json:"modes,omitempty"`
}

// Line is one line of a Patch.
type Line struct {
	// Sign is "+", "-" or " ", "@" for the head of a hunk, and `\` for a remark of git's.
	Sign string `json:"sign"`
	// Old and New are its numbers in the two files, or 0.
	Old   int    `json:"old,omitempty"`
	New   int    `json:"new,omitempty"`
	Spans []Span `json:"spans"`
	text  string
}

var hunkHead = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^@@ -(\d+)\S* \+(\d+)`) })

// ReadPatch reads a unified diff as far as it must for the lines from skip to skip+limit.
func ReadPatch(patch io.Reader, file string, skip, limit int) (Patch, error) {
	page := Patch{Lines: []Line{}}
	reader := bufio.NewReaderSize(patch, 2*maxLineBytes)
	var oldAt, newAt int
	for inHunk := false; ; {
		text, err := readLineStart(reader)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return page, err
		}
		line := Line{Sign: " "}
		if text != "" { // With diff.suppressBlankEmpty, an empty line has no sign.
			line.Sign, line.text = text[:1], text[1:]
		}
		switch inHunk = line.Sign == "@" || inHunk && line.Sign != "d"; {
		case !inHunk:
			if strings.HasPrefix(text, "old mode") || strings.HasPrefix(text, "new mode") {
				page.Modes = append(page.Modes, text)
			}
			continue
		case line.Sign == "@":
			if starts := hunkHead().FindStringSubmatch(text); starts != nil {
				oldAt, _ = strconv.Atoi(starts[1])
				newAt, _ = strconv.Atoi(starts[2])
			}
			line.text = text
		}
		if line.Sign == " " || line.Sign == "-" {
			line.Old, oldAt = oldAt, oldAt+1
		}
		if line.Sign == " " || line.Sign == "+" {
			line.New, newAt = newAt, newAt+1
		}
		if skip > 0 {
			skip--
		} else if page.More = len(page.Lines) == limit; page.More {
			break
		} else {
			page.Lines = append(page.Lines, line)
		}
	}
	page.Binary = isBinary(page.Lines)
	newPainter(file).paintHunks(page.Lines)
	return page, nil
}

// isBinary is not git's test: one NUL in a comment must not hide a file of code.
func isBinary(lines []Line) bool {
	var all, odd int
	for _, line := range lines {
		for _, r := range line.text {
			if all++; r == 0 || r == utf8.RuneError {
				odd++
			}
		}
	}
	return odd*10 > all && slices.ContainsFunc(lines, func(l Line) bool { return strings.Contains(l.text, "\x00") })
}

// readLineStart returns no more of a line than fits in the reader's buffer.
func readLineStart(r *bufio.Reader) (string, error) {
	piece, err := r.ReadSlice('\n')
	text := string(bytes.TrimSuffix(piece, []byte("\n")))
	for errors.Is(err, bufio.ErrBufferFull) {
		_, err = r.ReadSlice('\n')
	}
	return text, err
}

// paintHunks lexes the old and the new side of each hunk apart, as each is code and their mixture is not.
func (p painter) paintHunks(lines []Line) {
	for len(lines) > 0 {
		end := slices.IndexFunc(lines[1:], func(l Line) bool { return l.Sign == "@" }) + 1
		if end == 0 {
			end = len(lines)
		}
		hunk := lines[:end]
		if slices.ContainsFunc(hunk, func(l Line) bool { return l.Sign == "-" }) {
			p.paintSide(hunk, "- ")
		}
		p.paintSide(hunk, "+ ")
		painter{}.paintSide(hunk, `@\`)
		lines = lines[end:]
	}
}

func (p painter) paintSide(hunk []Line, signs string) {
	var rows []int
	var texts []string
	for i, line := range hunk {
		if strings.Contains(signs, line.Sign) {
			rows, texts = append(rows, i), append(texts, line.text)
		}
	}
	for i, spans := range p.paint(texts) {
		hunk[rows[i]].Spans = spans
	}
}
