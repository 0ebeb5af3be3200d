package graph_test

import (
	"encoding/xml"
	"errors"
	"flag"
	"fmt"
	"image"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/ralphflow/ralphflow/internal/graph"
	"github.com/ralphflow/ralphflow/workflow"
)

var update = flag.Bool("update", false, "rewrite the drawings in testdata")

func parse(t *testing.T, source string) *workflow.Workflow {
	t.Helper()
	w, err := workflow.Parse("w", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func everything(t *testing.T) *workflow.Workflow {
	source, err := os.ReadFile("testdata/everything.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return parse(t, string(source))
}

func plain(rows [][]graph.Line) string {
	var text strings.Builder
	for _, row := range rows {
		for _, span := range row {
			text.WriteString(span.Text)
		}
		text.WriteString("\n")
	}
	return text.String()
}

func TestDrawings(t *testing.T) {
	g := graph.Of(everything(t))
	for name, got := range map[string]string{"everything.txt": plain(g.Text(80)), "everything.mmd": g.Mermaid(nil)} {
		if *update {
			if err := os.WriteFile("testdata/"+name, []byte(got), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile("testdata/" + name); err != nil || got != string(want) {
			t.Errorf("%s (%v) differs from:\n%s", name, err, got)
		}
	}
}

func TestTextStaysTextInSVG(t *testing.T) {
	const foreign = `</text><script>&"]]>`
	w := parse(t, `steps: [{id: a, do: x, desc: "\u202e", verify: '`+foreign+`'}]`)
	var read strings.Builder
	for decoder := xml.NewDecoder(strings.NewReader(graph.Of(w).SVG(foreign))); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		if data, ok := token.(xml.CharData); ok {
			read.Write(data)
		}
	}
	if text := read.String(); strings.Count(text, foreign) != 2 || strings.ContainsAny(text, "\x1b\u202e") {
		t.Errorf("the text is %q", text)
	}
}

func TestAChildIsLaidOutUnderItsCallersPath(t *testing.T) {
	w := everything(t)
	w.Children = map[string]*workflow.Workflow{"tdd": parse(t, `steps: [{id: a, parallel: [{id: b, do: x}]}]`)}
	g := graph.At(w, "sub")
	if got := fmt.Sprintln(g.Nodes[0].Branches[0].Path, g.Edges[0].From, g.Edges[0].To); got != "sub/a/b sub/a sub/done\n" {
		t.Error(got)
	}
	if graph.At(w, "plan") != nil || graph.At(w, "none") != nil {
		t.Error("a step that calls nothing has a graph")
	}
}

func randomWorkflow(t *testing.T, random *rand.Rand) *workflow.Workflow {
	n, source := 1+random.IntN(25), "steps:\n"
	routes := func() (text string) {
		for range random.IntN(3) {
			text += fmt.Sprintf("{when: fail_count > %d, to: s%d}, ", random.IntN(1000), random.IntN(n))
		}
		return text
	}
	for i := range n {
		work, next := "do: x", "done"
		if random.IntN(4) == 0 {
			work = fmt.Sprintf("parallel: [{id: a%d, do: x}, {id: b%[1]d, parallel: [{id: 很长很长的分支名字%[1]d, run: x}]}, {id: c%[1]d, do: x}]", i)
		}
		if i+1 < n {
			next = fmt.Sprint("s", i+1)
		}
		source += fmt.Sprintf("- {id: s%d, desc: x%s, %s, on_pass: [%s{to: %s}], on_fail: [%s{to: s%d}]}\n",
			i, strings.Repeat("宽字 a👩‍💻", random.IntN(12)), work, routes(), next, routes(), random.IntN(n))
	}
	return parse(t, source)
}

func rectangle(b graph.Box) image.Rectangle { return image.Rect(b.X, b.Y, b.X+b.Width, b.Y+b.Height) }

func TestEdgesJoinTheirStepsAndStayClearOfAll(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		g := graph.Of(randomWorkflow(t, random))
		page, boxes, bottom := image.Rect(0, 0, g.Width, g.Height), map[string]image.Rectangle{}, 0
		for _, n := range g.Nodes {
			if boxes[n.Path] = rectangle(n.Box); n.Y <= bottom || !boxes[n.Path].In(page) {
				t.Fatalf("%s is out of order or off the page", n.Path)
			}
			bottom = n.Y + n.Height
			for _, branch := range n.Branches {
				if !rectangle(branch.Box).In(boxes[n.Path]) {
					t.Fatalf("%s is outside its step", branch.Path)
				}
			}
		}
		type stretch struct {
			image.Rectangle
			to string
		}
		var stretches []stretch
		for _, e := range g.Edges {
			first, last := e.Points[0], e.Points[len(e.Points)-1]
			if !image.Point(first).In(boxes[e.From].Inset(-1)) || !image.Point(last).In(boxes[e.To].Inset(-1)) {
				t.Fatalf("%+v does not touch its steps", e)
			}
			for i, q := range e.Points[1:] {
				p := e.Points[i]
				line := image.Rect(p.X, p.Y, q.X, q.Y)
				line.Max = line.Max.Add(image.Pt(1, 1))
				if p.X != q.X && p.Y != q.Y || !line.In(page) {
					t.Fatalf("%+v is askew or off the page", e)
				}
				for path, box := range boxes {
					if line.Overlaps(box.Inset(1)) {
						t.Fatalf("%+v runs through %s", e, path)
					}
				}
				for _, other := range stretches {
					if shared := line.Intersect(other.Rectangle); other.to != e.To && shared.Dx()*shared.Dy() > 1 {
						t.Fatalf("%+v runs along an edge to %s", e, other.to)
					}
				}
				stretches = append(stretches, stretch{line, e.To})
			}
		}
	}
}

func TestTextFitsTheTerminalAndNamesEveryRoute(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 10 {
		g := graph.Of(randomWorkflow(t, random))
		for _, columns := range []int{40, 80, 200} {
			text := plain(g.Text(columns))
			for line := range strings.SplitSeq(text, "\n") {
				if ansi.StringWidth(line) > columns {
					t.Fatalf("wider than %d: %s", columns, line)
				}
			}
			unnamed := len(g.Edges) - strings.Count(text, "→") - strings.Count(text, "↻")
			if unnamed < 0 || unnamed > strings.Count(text, "▼") {
				t.Fatalf("%d routes are not named in:\n%s", unnamed, text)
			}
		}
	}
}
