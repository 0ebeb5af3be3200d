package routing

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/embed"
	"github.com/ralphflow/ralphflow/internal/terms"
)

// leastLead is how much closer than the next an agent must be. Tasks that suit no
// agent in particular gave leads of up to 0.05 with all-MiniLM-L6-v2.
const leastLead = 0.06

func (r Router) byEmbeddings(ctx context.Context, q Query, candidates []string) (agent, reason string) {
	if r.Embedder == nil {
		return "", "no embedding_model is configured"
	}
	const stepShare = 400 // Only a text's start is embedded, and the task must fit too.
	texts := []string{strings.TrimSpace(clip.Head(q.Step, stepShare) + "\n" + q.Task)}
	for _, name := range candidates {
		texts = append(texts, r.Agents[name].Description+"\n"+strings.Join(r.Agents[name].Keywords, ", "))
	}
	vectors, err := r.Embedder.Embed(ctx, texts)
	if err != nil {
		return "", clip.Line(err.Error(), 300)
	}
	closeness := map[string]float64{}
	for i, name := range candidates {
		closeness[name] = embed.Cosine(vectors[0], vectors[i+1])
	}
	ranked := slices.SortedStableFunc(slices.Values(candidates), func(a, b string) int { return cmp.Compare(closeness[b], closeness[a]) })
	if len(ranked) == 1 {
		return "", "there is no other agent to compare with"
	}
	first, next := ranked[0], ranked[1]
	if closeness[first]-closeness[next] < leastLead {
		return "", fmt.Sprintf("%s and %s are about as close (cosine %.2f and %.2f)", first, next, closeness[first], closeness[next])
	}
	return first, fmt.Sprintf("its description is the closest (cosine %.2f; next is %s, %.2f)", closeness[first], next, closeness[next])
}

// byKeywords counts a keyword once for each of its terms, and double in the step's
// own text. Any agent wins a tie with the default, which is for everything else.
func (r Router) byKeywords(q Query, candidates []string) (agent, reason string) {
	task, step := newText(q.Task), newText(q.Step)
	best, reason := 0, "no agent's keywords occur"
	for _, name := range candidates {
		score, matched, seen := 0, []string{}, map[string]bool{}
		for _, keyword := range r.Agents[name].Keywords {
			phrase := newText(keyword)
			key, weight := cmp.Or(strings.Join(phrase.terms, " "), phrase.lower), max(len(phrase.terms), 1)
			if step.has(phrase) {
				weight *= 2
			} else if !task.has(phrase) {
				continue
			}
			if !seen[key] {
				seen[key], score, matched = true, score+weight, append(matched, strconv.Quote(keyword))
			}
		}
		switch {
		case score > best, score == best && agent == DefaultAgent:
			agent, best, reason = name, score, "matched "+strings.Join(matched, ", ")
		case score == best && score > 0 && name != DefaultAgent:
			reason += "; " + name + " matched as much, and comes later by name"
		}
	}
	return agent, reason
}

type text struct {
	lower string
	terms []string
}

func newText(s string) text { return text{strings.ToLower(s), terms.Of(s)} }

func (t text) has(phrase text) bool {
	if runes := []rune(phrase.lower); len(runes) == 1 && unicode.Is(unicode.Han, runes[0]) {
		return strings.Contains(t.lower, phrase.lower) // Terms are pairs of such characters.
	}
	if len(phrase.terms) == 0 { // as with C++
		return slices.Contains(strings.FieldsFunc(t.lower, func(r rune) bool { return r > unicode.MaxASCII || strings.ContainsRune(" \t\n,.;:!?()", r) }), phrase.lower)
	}
	for i := range t.terms {
		if slices.Equal(t.terms[i:min(i+len(phrase.terms), len(t.terms))], phrase.terms) {
			return true
		}
	}
	return false
}
