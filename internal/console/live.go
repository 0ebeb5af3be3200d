package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/words"
)

// Live tells a run as it is driven. On a terminal it keeps a footer below the
// story, with the steps, what is happening now, the time and the tokens.
type Live struct {
	mu       sync.Mutex
	story    Story
	state    engine.State
	activity string
	// branches has the activity of each that works beside others, by the opening of its lines.
	branches map[string]string
	// drawn is the number of footer lines on the screen.
	drawn int
	frame int

	closed   chan struct{}
	animator sync.WaitGroup
}

// Live starts showing a run. It must be closed before s is used again.
func (s *Screen) Live() *Live {
	l := &Live{story: Story{Screen: s}, branches: map[string]string{}, closed: make(chan struct{})}
	if s.terminal != nil {
		l.animator.Go(l.animate)
	}
	return l
}

// Close takes the footer away.
func (l *Live) Close() {
	close(l.closed)
	l.animator.Wait()
	l.update(func() { l.state = engine.State{} })
}

// Event tells an event.
func (l *Live) Event(e engine.Event, state engine.State) {
	l.update(func() {
		l.state = state
		if e.Type != engine.ModelCall {
			l.activity = ""
			delete(l.branches, words.Branch(e.Item))
		}
		l.story.Tell(e, state)
		if e.Type == engine.WorkflowPaused {
			l.story.RingAtGate(state)
		}
	})
}

// Activity tells what an agent or a command is doing.
func (l *Live) Activity(a agent.Activity) {
	l.update(func() {
		l.activity = cmp.Or(a.Text, "thinking")
		for _, branch := range l.apart() {
			opening := words.Branch(branch.Branch.Name)
			if text, its := strings.CutPrefix(a.Text, opening); its {
				l.activity, l.branches[opening] = "", text
			}
		}
		switch a.Kind {
		case agent.Waiting:
			l.story.Line(Yellow, "  ! %s", a.Text)
		case agent.Tool:
			text := "  " + words.Printable(a.Text)
			if !l.story.fits(width(text)) {
				text = ansi.Truncate(text, l.story.columns(), "…")
			}
			l.story.Line(Dim, "%s", text)
		}
	})
}

func (l *Live) animate() {
	tick := time.NewTicker(125 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-l.closed:
			return
		case <-tick.C:
			l.update(func() { l.frame++ })
		}
	}
}

// update makes a change, which may write lines, above the footer.
func (l *Live) update(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	screen := l.story.Screen
	if screen.terminal == nil {
		change()
		return
	}
	// One write for the whole frame keeps it from flickering.
	var frame strings.Builder
	buffered := *screen
	buffered.out = &frame
	if l.drawn > 0 {
		frame.WriteString(erasePassing)
	}
	l.story.Screen = &buffered
	change()
	l.story.Screen = screen

	var footer string
	footer, l.drawn = screen.passing(l.footer())
	fmt.Fprint(screen.out, frame.String()+footer)
}

func (l *Live) footer() []string {
	if l.state.Status != engine.Running {
		return nil
	}
	const stepsBefore = 3
	status := artifacts.StatusOf(l.state)
	var steps []string
	for _, step := range status.AllSteps() {
		mark, style := markOf(step.Status)
		if step.ID == l.state.Attempt.Step && len(steps) > stepsBefore {
			steps = append([]string{"…"}, steps[len(steps)-stepsBefore:]...)
		}
		steps = append(steps, l.story.paint(style, strings.TrimSuffix(mark+" "+step.ID+" ("+words.Tally(step)+")", " ()")))
	}
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	elapsed := l.state.Elapsed + time.Since(l.state.Updated)
	at := l.state.Focus()
	now := fmt.Sprintf("%c %s, attempt %d", spinner[l.frame%len(spinner)], status.Phase, at.Steps[at.Attempt.Step].Attempts)
	tokens := words.Tokens(status.Usage.InputTokens + status.Usage.OutputTokens)
	detail := fmt.Sprintf(" · %s · %s tokens · %s", elapsed.Round(time.Second), tokens, l.activity)
	return slices.Concat([]string{"", strings.Join(steps, "  ")}, l.branchLines(),
		[]string{l.story.paint(Cyan, now) + l.story.paint(Dim, strings.TrimSuffix(detail, " · "))})
}

// apart returns the branches that are at work in folders of their own.
func (l *Live) apart() (branches []engine.State) {
	for thread := range l.state.Threads() {
		if thread.Branch.Folder != "" && thread.Attempt.Stage != engine.StageFan && thread.Hold.Reason == "" {
			branches = append(branches, thread)
		}
	}
	return branches
}

func (l *Live) branchLines() (lines []string) {
	const most = 8
	branches, widest := l.apart(), 0
	shown := branches[:min(len(branches), most)]
	for _, branch := range shown {
		widest = max(widest, width(words.Printable(words.Branch(branch.Branch.Name))))
	}
	for _, branch := range shown {
		opening := words.Branch(branch.Branch.Name)
		doing := branch.Phase()
		if attempts := branch.Steps[branch.Attempt.Step].Attempts; attempts > 1 {
			doing += fmt.Sprint(", attempt ", attempts)
		}
		lines = append(lines, "  "+pad(words.Printable(opening), widest)+l.story.paint(Dim, strings.TrimSuffix(doing+" · "+l.branches[opening], " · ")))
	}
	if more := len(branches) - most; more > 0 {
		lines = append(lines, l.story.paint(Dim, fmt.Sprintf("  and %d more", more)))
	}
	return lines
}
