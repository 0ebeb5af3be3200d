package yamledit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

// document is a text whose lines all end in LF, and what it means.
type document struct {
	text string
	root *node
}

func parse(text string) (*document, error) {
	// The strict reading refuses alias bombs and cycles, which locate would expand.
	f, err := yamlfile.Parse("", []byte(text))
	if err == nil {
		err = f.Err()
	}
	if err != nil {
		if mistakes, ok := errors.AsType[yamlfile.Diagnostics](err); ok {
			err = fmt.Errorf("line %d: %s", mistakes[0].Line, mistakes[0].Message)
		}
		return nil, fmt.Errorf("put the YAML right first: %w", err)
	}
	var file yaml.Node
	if err = yaml.Unmarshal([]byte(text), &file); err == nil && len(file.Content) == 0 {
		return parse(strings.TrimLeft(text, "\n") + "steps: []\n")
	}
	if err != nil || file.Content[0].Kind != yaml.MappingNode {
		return nil, errors.New("the text is not a map that has steps; start it with `steps: []`")
	}
	return &document{text, locate(text, file.Content[0])}, nil
}

// splice puts text in the place of the bytes from start to end.
type splice struct {
	start, end int
	text       string
}

func (d *document) spliced(splices []splice) string {
	slices.SortStableFunc(splices, func(a, b splice) int { return a.start - b.start })
	var out strings.Builder
	at := 0
	for _, s := range splices {
		out.WriteString(d.text[at:max(at, s.start)])
		out.WriteString(s.text)
		at = max(at, s.end)
	}
	return out.String() + d.text[at:]
}

// commit is the only way that the text changes. The caller has made the change to
// the tree, at n. The first of the candidates that reads as exactly that tree is taken.
func (d *document) commit(n *node, candidates ...[]splice) error {
	var err error
	for _, splices := range candidates {
		var next *document
		if next, err = parse(d.spliced(splices)); err == nil && equal(next.root, d.root) {
			*d = *next
			return nil
		}
	}
	if d.root.hasAlias() {
		return fmt.Errorf("line %d: this change would break an alias (*name), or alter what one repeats elsewhere; make it in the YAML", d.line(n.lead))
	}
	if len(d.spliced(candidates[0])) > yamlfile.MaxSize {
		return errors.New("the file would be larger than 1 MiB; move long text into files of its own")
	}
	return fmt.Errorf("line %d: this cannot be changed without disturbing the text around it; make the change in the YAML", d.line(n.lead))
}

func (n *node) hasAlias() bool {
	return n.origin != nil || slices.ContainsFunc(n.kids, (*node).hasAlias)
}

// own refuses a node whose text is somewhere else.
func (d *document) own(n *node) error {
	if n.origin == nil {
		return nil
	}
	return fmt.Errorf("this comes through an alias from line %d; change it there, in the YAML", d.line(n.origin.start))
}

func (d *document) line(at int) int { return 1 + strings.Count(d.text[:at], "\n") }

func (d *document) column(at int) int { return at - lineStart(d.text, at) }

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

// lineEnd is where the line's break is.
func lineEnd(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i
	}
	return len(text)
}

func (d *document) nextLine(at int) int { return min(lineEnd(d.text, at)+1, len(d.text)) }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isBlank(text string) bool { return strings.Trim(text, blanks) == "" }

func isComment(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " \t"), "#") }

// alone reports whether a member shares its lines with nothing but its comma and comments.
func (d *document) alone(n *node) bool {
	return d.startsLine(n) && d.endsLine(n)
}

func (d *document) startsLine(n *node) bool {
	before := strings.TrimRight(d.text[:n.lead], " \t")
	return before == "" || strings.HasSuffix(before, "\n")
}

func (d *document) endsLine(n *node) bool {
	rest := strings.TrimLeft(d.text[n.end:], " \t,")
	return rest == "" || rest[0] == '\n' || rest[0] == '#'
}

// below is the start of the line after a member and the comments that are indented under it.
func (d *document) below(n *node) int {
	end, column := d.nextLine(n.end), d.column(n.lead)
	for at := end; at < len(d.text); at = d.nextLine(at) {
		if line := d.text[at:d.nextLine(at)]; isComment(line) && indentOf(line) > column {
			end = d.nextLine(at)
		} else if !isBlank(line) {
			break
		}
	}
	return end
}

// extent gives the whole lines of a list's item, with the comments directly above and those under it.
func (d *document) extent(list *node, i int) (start, end int) {
	floor := d.nextLine(list.mark)
	if i > 0 {
		floor = d.below(list.kids[i-1])
	}
	start = lineStart(d.text, list.kids[i].lead)
	for start > floor && isComment(d.text[lineStart(d.text, start-1):start]) {
		start = lineStart(d.text, start-1)
	}
	return start, d.below(list.kids[i])
}
