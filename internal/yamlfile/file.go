// Package yamlfile reads YAML, and TOML, strictly. Every value keeps its position,
// and a mistake is recorded instead of returned, so one reading finds them all.
package yamlfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/ralphflow/ralphflow/internal/lazy"
)

const (
	// MaxSize is the size in bytes of the largest file that Parse accepts.
	MaxSize = 1 << 20
	// maxShown keeps a file that is wrong throughout from flooding the reader.
	maxShown = 100
)

// lineBreak matches what the YAML library counts as the end of a line.
var lineBreak = lazy.Regexp(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)

// File is a parsed file and the mistakes found in it so far.
type File struct {
	name     string
	lines    []string
	root     *yaml.Node
	mistakes []mistake
	// afterDot is where a TOML file has a later part of a dotted key.
	afterDot map[position]bool
}

type position struct{ line, column int }

func positionOf(n *yaml.Node) position { return position{n.Line, n.Column} }

var fileStart = position{1, 1}

type mistake struct {
	position
	message string
	// hint runs only for a mistake that is shown: a suggestion is a search.
	hint func() string
}

// ReadFile reads no more of a file than Parse needs to see that it is too big.
func ReadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, MaxSize+1))
}

// Parse reads src, which diagnostics will call name. It returns Diagnostics
// when a mistake leaves nothing to read; the others wait for Err.
func Parse(name string, src []byte) (*File, error) {
	f, text, err := newFile(name, src)
	if err != nil {
		return nil, err
	}
	docs, err := documents(text)
	if err != nil {
		f.reportSyntax(text, err)
		return nil, f.Err()
	}
	if len(docs) == 0 {
		return f, nil
	}
	if len(docs) > 1 {
		f.report(positionOf(docs[1]), "a second YAML document starts here", "remove this `---`, or move what follows it to a file of its own")
	}
	f.root = docs[0].Content[0]
	if !f.inspect() {
		return nil, f.Err()
	}
	return f, nil
}

func newFile(name string, src []byte) (f *File, text string, err error) {
	f = &File{name: name}
	if len(src) > MaxSize {
		f.report(fileStart, "the file is larger than 1 MiB", "move long text into files of its own and name them here")
		return nil, "", f.Err()
	}
	text = strings.TrimPrefix(string(src), "\uFEFF")
	f.lines = lineBreak().Split(text, -1)
	return f, text, nil
}

// documents returns the first two documents that hold anything.
func documents(text string) ([]*yaml.Node, error) {
	var docs []*yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for len(docs) < 2 {
		doc := new(yaml.Node)
		err := decoder.Decode(doc)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if !isNull(doc.Content[0]) {
			docs = append(docs, doc)
		}
	}
	return docs, nil
}

// Root returns the file's content, which is absent if the file is empty.
func (f *File) Root() Value {
	return Value{file: f, at: fileStart}.child("the file", f.root)
}

// Err returns the mistakes as Diagnostics, or nil if there are none.
func (f *File) Err() error {
	if len(f.mistakes) == 0 {
		return nil
	}
	slices.SortStableFunc(f.mistakes, func(a, b mistake) int {
		return cmp.Or(a.line-b.line, a.column-b.column, strings.Compare(a.message, b.message))
	})
	// A mistake under an anchor is met once for each alias.
	f.mistakes = slices.CompactFunc(f.mistakes, func(a, b mistake) bool {
		return a.position == b.position && a.message == b.message
	})

	var ds Diagnostics
	for i, m := range f.mistakes {
		d := Diagnostic{File: f.name, Line: m.line, Column: m.column}
		if i == maxShown {
			d.Message = fmt.Sprintf("and %d more from here on", len(f.mistakes)-i)
			return append(ds, d)
		}
		d.Message, d.Hint, d.Source = m.message, m.hint(), f.line(m.line)
		ds = append(ds, d)
	}
	return ds
}

func (f *File) report(at position, message, hint string) {
	f.mistakes = append(f.mistakes, mistake{at, message, func() string { return hint }})
}

func (f *File) line(number int) string {
	if number < 1 || number > len(f.lines) {
		return ""
	}
	return f.lines[number-1]
}
