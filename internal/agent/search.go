package agent

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ralphflow/ralphflow/internal/clip"
)

const (
	searchOutputBytes = 16 << 10
	// searchLineBytes is how much of one line is searched, and excerptBytes how much is shown.
	searchLineBytes = 1 << 20
	excerptBytes    = 300
)

type searchInput struct {
	Pattern string `json:"pattern" jsonschema:"RE2 regular expression"`
	Path    string `json:"path,omitempty" jsonschema:"File or folder"`
	Glob    string `json:"glob,omitempty" jsonschema:"Like *.go or src/**/*.ts"`
}

func (in searchInput) subject() string {
	return strings.Join([]string{in.Pattern, in.Path, in.Glob}, " ")
}

func (in searchInput) run(ctx context.Context, a *Agent) (string, error) {
	pattern, err := regexp.Compile(in.Pattern)
	if err != nil {
		return "", fmt.Errorf(`%w; the syntax is RE2, so put \ before literal punctuation and use no lookaround`, err)
	}
	if !doublestar.ValidatePattern(in.Glob) {
		return "", fmt.Errorf("%q is not a valid glob; write one like *.go or src/**/*.{js,ts}", in.Glob)
	}
	at, err := a.locate(cmp.Or(in.Path, "."))
	if err != nil {
		return "", err
	}
	defer at.root.Close()
	files, err := a.filesUnder(ctx, at)
	if err != nil {
		return "", err
	}

	dir := resolve(a.Dir)
	s := searcher{pattern: pattern, reader: bufio.NewReaderSize(nil, searchLineBytes), redact: a.redact}
	for _, rel := range files {
		// Shown from the working folder, so that the other tools accept it.
		shown, _ := filepath.Rel(dir, filepath.Join(at.root.Name(), rel))
		inPath, _ := filepath.Rel(at.rel, rel)
		if in.selects(filepath.Base(rel), inPath, shown) {
			s.scan(ctx, location{root: at.root, rel: rel, given: filepath.ToSlash(shown)})
		}
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		if s.full {
			return withNote(s.output.String(), "more matches were cut; narrow the pattern, path or glob"), nil
		}
	}
	if s.output.Len() == 0 {
		return fmt.Sprintf("[no matches in %d files; binary and ignored files are left out]", s.scanned), nil
	}
	return s.output.String(), nil
}

// selects reports whether the glob matches any of a file's names.
func (in searchInput) selects(names ...string) bool {
	return in.Glob == "" || slices.ContainsFunc(names, func(name string) bool {
		return doublestar.MatchUnvalidated(strings.TrimPrefix(in.Glob, "./"), filepath.ToSlash(name))
	})
}

// filesUnder lists a folder's files. A file named outright is searched even if it is ignored.
func (a *Agent) filesUnder(ctx context.Context, at location) ([]string, error) {
	info, err := at.root.Stat(at.rel)
	if err != nil {
		return nil, at.explain(err)
	}
	if !info.IsDir() {
		return []string{at.rel}, nil
	}
	all, err := a.Files(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot list the project's files: %w; use grep in shell", err)
	}
	var files []string
	for _, name := range all {
		if rel := filepath.FromSlash(name); at.rel == "." || strings.HasPrefix(rel, at.rel+string(filepath.Separator)) {
			files = append(files, rel)
		}
	}
	slices.Sort(files)
	return files, nil
}

// searcher gathers matches from one file after another.
type searcher struct {
	pattern *regexp.Regexp
	reader  *bufio.Reader
	redact  func(string) string
	output  strings.Builder
	scanned int
	full    bool
}

// scan passes over what it cannot read: a listed file may be deleted, or a link out of the project.
func (s *searcher) scan(ctx context.Context, at location) {
	file, _, err := at.open()
	if err != nil {
		return
	}
	defer file.Close()
	if s.reader.Reset(file); startsBinary(s.reader) {
		return
	}
	s.scanned++
	_, _ = eachLine(ctx, s.reader, func(n int, line []byte) bool {
		line = bytes.TrimRight(line, "\r\n")
		if !s.pattern.Match(line) {
			return true
		}
		match := fmt.Sprintf("%s:%d:%s\n", at.given, n, s.excerpt(string(line)))
		if s.full = s.output.Len()+len(match) > searchOutputBytes; !s.full {
			s.output.WriteString(match)
		}
		return !s.full
	})
}

// excerpt is the part of a long line around its match.
func (s *searcher) excerpt(line string) string {
	if len(line) <= excerptBytes {
		return line
	}
	line = s.redact(line) // Half a secret would not be recognised later.
	if span := s.pattern.FindStringIndex(line); span != nil && span[0] > excerptBytes/3 {
		line = "…" + clip.Tail(line, len(line)-span[0]+excerptBytes/3)
	}
	if len(line) > excerptBytes {
		line = clip.Head(line, excerptBytes) + "…"
	}
	return line
}
