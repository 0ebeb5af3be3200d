package yamlfile

import (
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"
)

// The limits hold for the tree with its aliases written out, so that readers
// can follow aliases without counting.
const (
	maxDepth    = 64
	maxExpanded = 4 * MaxSize
	// nodeCost is the least that a node takes in a file: a byte and a separator.
	nodeCost = 2
)

const quoteHint = "put the whole value in quotes, or write `|` and start the text on the next line"

// extent is the room that a node takes with its aliases written out.
type extent struct{ bytes, depth int }

// inspector finds what the YAML library lets through when it builds nodes.
type inspector struct {
	file     *File
	anchored map[*yaml.Node]extent
	// bangs is where the file has a "!", which the library drops without trace
	// from the front of a value such as `! grep TODO *.go`.
	bangs map[position]bool
}

// inspect reports whether the tree is safe to read.
func (f *File) inspect() bool {
	in := inspector{file: f, anchored: map[*yaml.Node]extent{}, bangs: map[position]bool{}}
	for i, line := range f.lines {
		column := 0
		for _, char := range line {
			column++
			if char == '!' {
				in.bangs[position{i + 1, column}] = true
			}
		}
	}
	_, ok := in.visit(f.root, 1)
	return ok
}

func (in *inspector) visit(n *yaml.Node, depth int) (extent, bool) {
	size := extent{bytes: nodeCost + len(n.Value)}
	if n.Kind == yaml.AliasNode {
		var finished bool
		if size, finished = in.anchored[n.Alias]; !finished {
			in.file.report(positionOf(n), "this alias refers to a value that contains it", "move the alias out from under its own anchor")
			return size, false
		}
	}
	if depth+size.depth > maxDepth {
		in.file.report(positionOf(n), tooDeep, tooDeepHint)
		return size, false
	}
	in.checkTag(n)
	in.checkDuplicates(n)
	for _, child := range n.Content {
		inner, ok := in.visit(child, depth+1)
		if !ok {
			return size, false
		}
		size = extent{size.bytes + inner.bytes, max(size.depth, inner.depth+1)}
		if size.bytes > maxExpanded {
			in.file.report(positionOf(child), "aliases expand the file to more than 4 MiB", "use fewer aliases, above all of values that hold aliases themselves")
			return size, false
		}
	}
	if n.Anchor != "" {
		in.anchored[n] = size
	}
	return size, true
}

func (in *inspector) checkTag(n *yaml.Node) {
	custom := n.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(n.Tag, "!!")
	dropped := n.Style&yaml.TaggedStyle == 0 && n.Kind == yaml.ScalarNode && in.bangs[positionOf(n)]
	if custom || dropped {
		in.file.report(positionOf(n), "YAML takes a leading `!` for a tag and leaves it out of the value", quoteHint)
	}
}

func (in *inspector) checkDuplicates(n *yaml.Node) {
	if n.Kind != yaml.MappingNode {
		return
	}
	firstLine := map[string]int{}
	for i := 0; i < len(n.Content); i += 2 {
		written := n.Content[i]
		key := resolve(written)
		if key.Kind != yaml.ScalarNode {
			continue
		}
		line, repeated := firstLine[key.Value]
		if !repeated {
			firstLine[key.Value] = written.Line
			continue
		}
		in.file.report(positionOf(written),
			fmt.Sprintf("duplicate key %s, already set on line %d", Quote(key.Value), line),
			"keep one of the two; if this begins a new list item, put `- ` before it")
	}
}
