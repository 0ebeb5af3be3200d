package render

import (
	"bytes"
	"errors"
	"html"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/chroma/v3/lexers"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	markup "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/words"
)

// HTML is markup that this package has made. It is the only kind that the page inserts.
type HTML string

// Markdown renders CommonMark and tables. HTML in it is text, an image is a link, and a link that is not to the web is its words.
func Markdown(source string) HTML { return convert(source) }

// Reply is Markdown for what a model says, where a line break is meant.
func Reply(source string) HTML { return convert(source, markup.WithHardWraps()) }

func convert(source string, options ...renderer.Option) HTML {
	source = words.Printable(source)
	blocks := slices.DeleteFunc(parser.DefaultBlockParsers(), func(p util.PrioritizedValue) bool { return p.Value == parser.NewHTMLBlockParser() })
	inlines := slices.DeleteFunc(parser.DefaultInlineParsers(), func(p util.PrioritizedValue) bool { return p.Value == parser.NewRawHTMLParser() })
	markdown := goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(blocks...), parser.WithInlineParsers(inlines...),
			parser.WithParagraphTransformers(append(parser.DefaultParagraphTransformers(), util.Prioritized(pipeTables{}, 200))...),
		)),
		goldmark.WithRendererOptions(append(options, renderer.WithNodeRenderers(util.Prioritized(&nodes{time.Now().Add(colouringTime), 3*len(source) + spareLinkBytes}, 0)))...),
	)
	var out bytes.Buffer
	if tangled(source) || markdown.Convert([]byte(source), &out) != nil {
		return HTML("<pre>" + html.EscapeString(source) + "</pre>")
	}
	return HTML(out.String())
}

var listMarks = lazy.Regexp(`^(?:[ \t>]*(?:[-+*]|\d+[.)])[ \t])+`)

// tangled reports whether parsing could take long: its time grows with the square of
// the marks in one paragraph, and with the depth of a list times its lines.
func tangled(source string) bool {
	const most, deepest = 2000, 100
	for line := range strings.Lines(source) {
		if len(line) > deepest && len(listMarks().FindString(line)) > deepest {
			return true
		}
	}
	for paragraph := range strings.SplitSeq(source, "\n\n") {
		marks := 0
		for _, mark := range "[>*_`" {
			marks += strings.Count(paragraph, string(mark))
		}
		if marks > most {
			return true
		}
	}
	return false
}

// nodes renders the kinds that lead elsewhere, code and tables.
type nodes struct {
	deadline time.Time
	// linkBytes is what is left for destinations. A reference repeats a long one for three bytes.
	linkBytes int
}

const spareLinkBytes = 64 << 10

func (n *nodes) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindLink, n.link)
	r.Register(ast.KindImage, n.link)
	r.Register(ast.KindAutoLink, n.link)
	r.Register(ast.KindFencedCodeBlock, n.code)
	for _, kind := range []ast.NodeKind{tables.KindTable, tables.KindTableRow, tables.KindTableCell} {
		r.Register(kind, tablePart)
	}
}

func (n *nodes) link(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	var destination, label []byte
	switch node := node.(type) {
	case *ast.Link:
		destination = util.URLEscape(node.Destination, true)
	case *ast.Image:
		destination = util.URLEscape(node.Destination, true)
	case *ast.AutoLink:
		destination, label = node.URL(source), node.Label(source)
	}
	if entering {
		n.linkBytes -= len(destination)
	}
	if n.linkBytes < 0 {
		return ast.WalkStop, errors.New("the links are longer than the text")
	}
	open, end := "<span>", "</span>"
	if to, err := url.Parse(string(destination)); err == nil && (to.Scheme == "http" || to.Scheme == "https") {
		open, end = `<a href="`+html.EscapeString(to.String())+`" target="_blank" rel="noopener noreferrer">`, "</a>"
	}
	text := end
	if entering {
		text = open + html.EscapeString(string(label))
	}
	_, err := w.WriteString(text)
	return ast.WalkContinue, err
}

func (n *nodes) code(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	p := painter{deadline: n.deadline}
	if language := node.(*ast.FencedCodeBlock).Language(source); len(language) > 0 && time.Now().Before(n.deadline) {
		p.lexer = lexers.Get(string(language))
	}
	var out strings.Builder
	for _, spans := range p.paint(splitLines(string(node.Lines().Value(source)))) {
		for _, span := range spans {
			out.WriteString(`<span class="` + span[0] + `">` + html.EscapeString(span[1]) + "</span>")
		}
		out.WriteString("\n")
	}
	_, err := w.WriteString(`<pre class="code">` + out.String() + "</pre>\n")
	return ast.WalkContinue, err
}

func splitLines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }
