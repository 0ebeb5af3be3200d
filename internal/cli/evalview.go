package cli

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/eval"
	"github.com/ralphflow/ralphflow/internal/words"
)

const barCells = 24

// evalProgress writes a line for each trial that ends and, on a terminal, keeps a bar below them.
type evalProgress struct {
	terminal, repeats bool

	mu    sync.Mutex
	board console.Board
	bar   string
}

func newEvalProgress(screen *console.Screen, terminal, repeats bool) *evalProgress {
	return &evalProgress{terminal: terminal, repeats: repeats, board: console.Board{Screen: screen}}
}

func (p *evalProgress) name(t eval.Trial) string {
	if p.repeats {
		return fmt.Sprintf("%s: %s #%d", t.Contender, t.Task, t.Repeat)
	}
	return t.Contender + ": " + t.Task
}

func (p *evalProgress) Began(t eval.Trial, done, total int) {
	full := barCells * done / total
	p.mu.Lock()
	p.bar = fmt.Sprintf("%s%s %d/%d  %s", strings.Repeat("█", full), strings.Repeat("░", barCells-full), done, total, p.name(t))
	p.mu.Unlock()
	p.Doing("starting")
}

func (p *evalProgress) Doing(activity string) {
	if !p.terminal {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.board.Show(false, func(screen *console.Screen) {
		if p.bar != "" {
			screen.Line(console.Cyan, "%s", p.bar)
		}
		screen.Line(console.Dim, "%s", clip.Line(activity, 200))
	})
}

func (p *evalProgress) Ended(t eval.Trial) {
	style, verdict := console.Yellow, "? %s undecided"
	switch t.Outcome {
	case eval.Solved:
		style, verdict = console.Green, "✓ %s solved"
	case eval.FalsePass:
		style, verdict = console.Red, "✗ %s FALSE PASS"
	case eval.HonestStop:
		style, verdict, t.Reason = console.Plain, "- %s stopped", string(t.PauseReason)
	}
	line := fmt.Sprintf(verdict, p.name(t))
	if t.Reason != "" {
		line += " (" + t.Reason + ")"
	}
	if t.Folder != "" {
		line += " in " + t.Folder
	}
	p.clear()
	p.board.Screen.Line(style, "%s", line)
}

// clear takes the bar away. No trial may be under way.
func (p *evalProgress) clear() {
	p.board.Show(true, func(*console.Screen) {})
	p.board = console.Board{Screen: p.board.Screen}
}

func scoreRows(scores []eval.Score) [][]string {
	rows := [][]string{{"CONTENDER", "SOLVED", "FALSE PASSES", "HONEST STOPS", "UNDECIDED", "ATTEMPTS", "TOKENS", "COST", "TIME"}}
	for _, s := range scores {
		decided := s.Trials - s.Undecided
		tokens, cost := words.Tokens(s.Usage.InputTokens+s.Usage.OutputTokens), words.Cost(s.Usage)
		// A runner that reports nothing has not worked for free.
		if s.Usage.InputTokens+s.Usage.OutputTokens == 0 {
			tokens = "unknown"
		}
		if s.Usage.CostUSD == nil {
			cost = "unknown"
		}
		rows = append(rows, []string{
			s.Name, fmt.Sprint(s.Solved, "/", s.Solvable), fmt.Sprint(s.FalsePasses, "/", decided), fmt.Sprint(s.HonestStops, "/", decided),
			strconv.Itoa(s.Undecided), strconv.Itoa(s.Attempts), tokens, cost, words.Duration(time.Duration(s.ElapsedMS) * time.Millisecond),
		})
	}
	return rows
}
