package cases

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/workflow"
)

// The verdicts of an attempt.
const (
	pass          = "pass"
	requireFails  = "require_fails"
	doFails       = "do_fails"
	verifyFails   = "verify_fails"
	checkFails    = "check_fails"
	blocked       = "blocked"
	noVerdict     = "no_verdict"
	providerError = "provider_error"
)

// What a person does at a pause.
const (
	approve = "approve"
	reject  = "reject"
	goOn    = "continue"
)

// place is a step's path and, in a for_each or a race, the item or the try.
type place struct{ step, item string }

func placeOf(text string) place {
	if step, item, found := strings.Cut(text, "("); found && strings.HasSuffix(item, ")") {
		return place{strings.TrimSpace(step), strings.TrimSuffix(item, ")")}
	}
	return place{step: text}
}

func (p place) String() string {
	if p.item == "" {
		return p.step
	}
	return p.step + "(" + p.item + ")"
}

// answer is one entry under verdicts, outputs, items or gates.
type answer struct {
	line int
	// word is a verdict, or what a person does. Otherwise it only names the answer in messages.
	word   string
	reason string
	// times is how often it is still to be given.
	times     int
	sameFiles bool
	outputs   workflow.Values
	items     []string
}

// answers has, for each place, those that are still to be given.
type answers map[place][]answer

// queue prefers the answers for one item to those for all of a step's.
func (a answers) queue(at place) place {
	if _, own := a[at]; own {
		return at
	}
	return place{step: at.step}
}

// next is the zero answer if there are no more.
func (a answers) next(at place) answer {
	if left := a[a.queue(at)]; len(left) > 0 {
		return left[0]
	}
	return answer{}
}

// take uses up the next answer, if it is one of words.
func (a answers) take(at place, words ...string) (answer, bool) {
	next, key := a.next(at), a.queue(at)
	if !slices.Contains(words, next.word) {
		return answer{}, false
	}
	if a[key][0].times--; a[key][0].times == 0 {
		a[key] = a[key][1:]
	}
	return next, true
}

// unused names the first answer that is left for each place, from the top of the file down.
func unused(all ...answers) (problems []string) {
	for _, a := range all {
		for at, left := range a {
			if len(left) > 0 {
				problems = append(problems, fmt.Sprintf("%9d: %s for %s was never used.", left[0].line, left[0].word, at))
			}
		}
	}
	slices.Sort(problems)
	for i, problem := range problems {
		problems[i] = "Line " + strings.TrimSpace(problem)
	}
	return problems
}
