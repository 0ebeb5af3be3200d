// Package words says things about a run the same way in the terminal and in
// the run's files.
package words

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/workflow"
)

// Printable removes whatever in foreign text could command a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(text, "\uFFFD")))
}

// Count returns "1 step" or "2 steps".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Duration rounds to what a person would care about.
func Duration(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

// Tokens abbreviates a large count.
func Tokens(n int) string {
	switch {
	case n >= 999_950:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 10_000:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return fmt.Sprint(n)
}

// Spent sums up time and tokens.
func Spent(elapsed time.Duration, u engine.Usage) string {
	text := Duration(elapsed)
	if u.InputTokens+u.OutputTokens == 0 {
		return text
	}
	text += fmt.Sprintf(", %s tokens in", Tokens(u.InputTokens))
	if u.CachedTokens > 0 {
		text += fmt.Sprintf(" (%s cached)", Tokens(u.CachedTokens))
	}
	return text + fmt.Sprintf(", %s out, cost %s", Tokens(u.OutputTokens), Cost(u))
}

// Cost is in US dollars, where it is known.
func Cost(u engine.Usage) string {
	switch {
	case u.Calls == 0:
		return "$0"
	case u.CostUSD == nil:
		return "unknown"
	case *u.CostUSD < 0.1:
		return fmt.Sprintf("$%.4f", *u.CostUSD)
	}
	return fmt.Sprintf("$%.2f", *u.CostUSD)
}

// Paths lists files, or the first of many.
func Paths(paths []string) string {
	const most = 20
	if len(paths) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:most], ", "), len(paths)-most)
	}
	return strings.Join(paths, ", ")
}

// Standing is a run's status and, unless it is completed, its step.
func Standing(s engine.State) string {
	if s.Status != engine.Completed {
		return fmt.Sprintf("%s at %s", s.Status, s.Focus().Attempt.Step)
	}
	steps := map[engine.Outcome]int{}
	for _, step := range s.Steps {
		steps[step.Outcome]++
	}
	standing := []string{"completed"}
	for _, outcome := range []engine.Outcome{engine.Failed, engine.Unverified} {
		if steps[outcome] > 0 {
			standing = append(standing, Count(steps[outcome], "step")+" "+string(outcome))
		}
	}
	return strings.Join(standing, ", ")
}

// Branch opens a line that is about one of several branches.
func Branch(name string) string {
	if name == "" {
		return ""
	}
	return "[" + clip.Line(name, 40) + "] "
}

// Step names the step of an event, and its branch unless the step's path does so already.
func Step(e engine.Event) string {
	if strings.HasSuffix(e.Step, "/"+e.Item) {
		return e.Step
	}
	return strings.TrimSpace(e.Step + " " + Branch(e.Item))
}

// AgentChoice says which agent `agent: auto` chose for a step, and why.
func AgentChoice(c engine.AgentChoice) string {
	return Printable(fmt.Sprintf("Agent for %s/%s: %s, by %s: %s.", c.Workflow, c.Step, c.Agent, c.Rung, c.Reason))
}

// Outputs shows a step's values, one on each line.
func Outputs(values workflow.Values) string {
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		lines = append(lines, name+": "+clip.Line(strings.ReplaceAll(values.Text(name), "\n", ", "), 400))
	}
	return strings.Join(lines, "\n")
}

// Outcome is an outcome in plain words.
func Outcome(o engine.Outcome) string {
	return strings.ReplaceAll(string(o), "_", " ")
}

// Pause is a sentence on why a run paused.
func Pause(reason engine.PauseReason, gate engine.Gate) string {
	return fmt.Sprintf("Paused (%s): %s.", reason, map[string]string{
		"gate" + string(engine.GateDo):    "the work is done and waits for approval before it is checked",
		"gate" + string(engine.GateCheck): "the work waits for approval before the verifier judges it",
		"gate" + string(engine.GateStep):  "the step has passed and waits for approval",
		string(engine.PauseMaxFailures):   "the step has failed as often as it may",
		string(engine.PauseStalled):       "the step keeps failing without changing anything",
		string(engine.PauseBlocked):       "the step cannot go on without you",
		string(engine.PauseBudget):        "the run has reached a limit",
		string(engine.PauseProviderError): "the model could not be used, which counts as no failure",
		string(engine.PauseCheckError):    "the verifier gave no verdict, which counts as no failure",
	}[string(reason)+string(gate)])
}

// Aside introduces the Reason of an event that is no part of an attempt's work.
// It is empty for the other events.
func Aside(e engine.Event) string {
	switch {
	case e.Outcome == engine.Approved:
		return "Approved."
	case e.Outcome == engine.Rejected:
		return "Changes requested:"
	case e.Outcome == engine.Merged:
		return "Merged."
	case e.Outcome == engine.Rebased:
		return "Put on top of the work that was merged meanwhile, to be checked again."
	case e.Outcome == engine.Conflicted:
		return "In conflict, which counts as no failure:"
	case e.Adopted:
		return "Resumed from its committed files, with a new baseline and fresh contexts."
	case e.Type == engine.Committed && e.Commit != "":
		return fmt.Sprintf("Committed as %.10s.", e.Commit)
	}
	return map[engine.EventType]string{
		engine.WorkflowResumed: "Resumed.", engine.Steer: "A note for the agent:", engine.StepReset: "Reset to a fresh context.",
		engine.Rewind: "Rewound to " + e.Step + ":", engine.Committed: "Nothing new to commit.", engine.Notice: "Note:",
	}[e.Type]
}

// CommandResult says how a command ended, and whether that was wanted.
func CommandResult(r engine.CommandResult) string {
	var parts []string
	if r.ExitCode >= 0 {
		parts = append(parts, fmt.Sprint("exit ", r.ExitCode))
	}
	switch {
	case r.Note != "":
		parts = append(parts, r.Note)
	case r.Expect == workflow.ExpectFail && r.OK:
		parts = append(parts, "as expected")
	case r.Expect == workflow.ExpectFail:
		parts = append(parts, "but it had to fail")
	}
	return fmt.Sprintf("%s (%s)", strings.Join(parts, ", "), Duration(time.Duration(r.DurationMS)*time.Millisecond))
}

// Tally counts a step's workers by status, as in "3 verified, 1 running".
func Tally(step artifacts.StepStatus) string {
	counts := map[engine.BranchStatus]int{}
	for _, worker := range step.Workers {
		counts[worker.Status]++
	}
	var parts []string
	for _, status := range []engine.BranchStatus{
		engine.BranchVerified, engine.BranchUnverified, engine.BranchFailed, engine.BranchRunning, engine.BranchDispatched, engine.BranchWaiting,
	} {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprint(counts[status], " ", status))
		}
	}
	return strings.Join(parts, ", ")
}
