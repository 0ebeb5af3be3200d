package replay

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/words"
)

var (
	// stamps matches what no two runs have in common.
	stamps = lazy.Regexp(strings.Join([]string{
		`\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d(:\d\d([.,]\d+)?)?( ?(Z|[+-]\d\d:?\d\d))?`,
		`\b((Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +)?(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +\d\d? +\d\d:\d\d(:\d\d)?`,
		`\b\d\d:\d\d:\d\d([.,]\d+)?`,
		`\b(\d+h)?(\d+m ?)?\d+\.\d+ ?` + unit + `|\(cached\)|duration_ms:? [\d.]+`,
		`(/private)?(/tmp|/var/folders)/[^\s:'")]+`,
	}, "|"))
	// measures matches what is measured if a tool prints it, and more likely chosen if a file or an output has it.
	measures = lazy.Regexp(`\b(\d+h)?(\d+m ?)?\d+ ?` + unit + `|\b0x[0-9a-f]{6,}\b`)
)

const unit = `(ns|µs|us|ms|s|secs?|seconds?)\b`

// likeness compares texts that were made in the folders of a run and of its replay.
type likeness struct{ recorded, replayed string }

func (l likeness) steady(text string) string {
	return stamps().ReplaceAllString(strings.ReplaceAll(strings.ReplaceAll(text, l.replayed, "PROJECT"), l.recorded, "PROJECT"), "…")
}

// sameWork is for files and outputs.
func (l likeness) sameWork(was, is string) bool { return was == is || l.steady(was) == l.steady(is) }

// samePrint is for what a tool gave.
func (l likeness) samePrint(was, is string) bool {
	return was == is || measures().ReplaceAllString(l.steady(was), "…") == measures().ReplaceAllString(l.steady(is), "…")
}

// contrast shows two texts from just before the first line in which they differ.
func contrast(kind, what, was, is string, alike func(was, is string) bool) Divergence {
	const before, shown, longest = 2, 10, 300
	a, b, first := strings.Split(was, "\n"), strings.Split(is, "\n"), 0
	for first < min(len(a), len(b)) && alike(a[first], b[first]) {
		first++
	}
	excerpt := func(lines []string) string {
		lines = lines[max(first-before, 0):]
		lines = lines[:min(len(lines), shown)]
		for i, line := range lines {
			lines[i] = clip.Head(strings.ToValidUTF8(line, "\uFFFD"), longest)
		}
		return cmp.Or(strings.TrimSpace(strings.Join(lines, "\n")), "(empty)")
	}
	return Divergence{Kind: kind, What: fmt.Sprintf("%s, at line %d", what, first+1), Recorded: excerpt(a), Replayed: excerpt(b)}
}

// compare returns nil for two milestones that are the same.
func (r *replayer) compare(was, is engine.Event) (*Divergence, error) {
	if a, b := describe(was), describe(is); !r.sameWork(a, b) || was.Attempt != is.Attempt || was.Step != is.Step {
		const grounds = 1500
		told := func(headline string, e engine.Event) string {
			return strings.TrimSpace(headline + "\n" + clip.Middle(e.Reason, grounds))
		}
		return &Divergence{Kind: "event", What: "what happens next", Recorded: told(a, was), Replayed: told(b, is)}, nil
	}
	if r.OutcomesOnly || was.Tree == is.Tree || was.Tree == "" || is.Tree == "" {
		return nil, nil
	}
	change, a, b, err := r.rerun.Difference(r.ctx, was.Tree, is.Tree, r.sameWork)
	if change == nil {
		return nil, err
	}
	d := contrast("file", "file "+change.Path, a, b, r.sameWork)
	switch {
	case change.Status == "A":
		d.What, d.Recorded = "file "+change.Path, "(no such file)"
	case change.Status == "D":
		d.What, d.Replayed = "file "+change.Path, "(no such file)"
	case a == b:
		d.What, d.Replayed = "file "+change.Path, "(the same text, but another mode or submodule commit)"
	}
	return &d, err
}

// describe has all that is compared of a milestone, other than its tree.
func describe(e engine.Event) string {
	step, outcome := words.Step(e), words.Outcome(e.Outcome)
	switch e.Type {
	case engine.StepStart:
		return "Step " + step + " starts."
	case engine.RequireResult:
		return fmt.Sprintf("The require commands of %s: %s.", step, outcome)
	case engine.ItemsListed:
		names := make([]string, len(e.Items))
		for i, item := range e.Items {
			names[i] = item.Name
		}
		return fmt.Sprintf("Listing the items of %s: %s, %q.", step, outcome, names)
	case engine.DoneDetected:
		return strings.TrimSpace(fmt.Sprintf("The DO of %s is done.\n%s", step, words.Outputs(e.Outputs)))
	case engine.DoStopped:
		return fmt.Sprintf("The DO of %s stops: %s.", step, outcome)
	case engine.VerifyResult:
		return fmt.Sprintf("The verify commands of %s: %s.", step, outcome)
	case engine.CheckResult:
		return fmt.Sprintf("The verdict on %s: %s.", step, outcome)
	case engine.WorkflowPaused:
		return words.Pause(e.PauseReason, e.Gate)
	}
	return "The run completes."
}
