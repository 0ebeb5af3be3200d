package render

import (
	"bytes"
	"slices"

	"github.com/yuin/goldmark/ast"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// pipeTables makes a table of a paragraph's lines, from the one above a rule such as |---|--:|.
// goldmark's own is in a package whose init would add a millisecond to every command.
type pipeTables struct{}

func (pipeTables) Transform(paragraph *ast.Paragraph, reader text.Reader, _ parser.Context) {
	source, lines := reader.Source(), paragraph.Lines()
	for rule := 1; rule < lines.Len(); rule++ {
		alignments := alignmentsOf(lines.At(rule), source)
		if alignments == nil || len(alignments) != len(cellsOf(lines.At(rule-1), source)) {
			continue
		}
		table := tables.NewTable()
		for i := rule - 1; i < lines.Len(); i++ {
			if i != rule {
				table.AppendChild(table, rowOf(cellsOf(lines.At(i), source), alignments))
			}
		}
		parent := paragraph.Parent()
		parent.InsertAfter(parent, paragraph, table)
		if lines.SetSliced(0, rule-1); rule == 1 {
			parent.RemoveChild(parent, paragraph)
		}
		return
	}
}

func cellsOf(line text.Segment, source []byte) (cells []text.Segment) {
	trimmed := func(start, stop int) text.Segment {
		cell := text.NewSegment(start, stop)
		cell = cell.TrimLeftSpace(source)
		return cell.TrimRightSpace(source)
	}
	line = trimmed(line.Start, line.Stop)
	start := line.Start
	for i := line.Start; i < line.Stop; i++ {
		switch source[i] {
		case '\\':
			i++
		case '|':
			if i > line.Start {
				cells = append(cells, trimmed(start, i))
			}
			start = i + 1
		}
	}
	if start < line.Stop {
		cells = append(cells, trimmed(start, line.Stop))
	}
	return cells
}

// alignmentsOf is nil for a line that is no rule.
func alignmentsOf(line text.Segment, source []byte) (all []tables.Alignment) {
	for _, cell := range cellsOf(line, source) {
		dashes, left := bytes.CutPrefix(cell.Value(source), []byte(":"))
		dashes, right := bytes.CutSuffix(dashes, []byte(":"))
		switch {
		case len(dashes) == 0 || slices.ContainsFunc(dashes, func(b byte) bool { return b != '-' }):
			return nil
		case left && right:
			all = append(all, tables.AlignCenter)
		case right:
			all = append(all, tables.AlignRight)
		default:
			all = append(all, tables.AlignLeft)
		}
	}
	return all
}

func rowOf(cells []text.Segment, alignments []tables.Alignment) ast.Node {
	row := tables.NewTableRow(alignments)
	for i, content := range cells {
		cell := tables.NewTableCell()
		cell.Alignment = alignments[min(i, len(alignments)-1)]
		cell.Lines().Append(content)
		row.AppendChild(row, cell)
	}
	return row
}

// tablePart aligns by an attribute, since the page's content policy allows no style.
func tablePart(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	tag, attributes := "table", ""
	switch node := node.(type) {
	case *tables.TableRow:
		tag = "tr"
	case *tables.TableCell:
		if tag, attributes = "td", ` align="`+node.Alignment.String()+`"`; node.Parent().PreviousSibling() == nil {
			tag = "th"
		}
	}
	if !entering {
		tag, attributes = "/"+tag, ""
	}
	_, err := w.WriteString("<" + tag + attributes + ">")
	return ast.WalkContinue, err
}
