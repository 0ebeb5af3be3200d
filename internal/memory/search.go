package memory

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/terms"
)

const (
	// MaxLimit is the most hits that a search gives.
	MaxLimit     = 100
	defaultLimit = 10
	// candidates is how many more notes than it needs each way of searching offers, since records reorder them.
	candidates = 20
	maxQuery   = 8 << 10
	maxTerms   = 64
)

// Match is a way in which a note was found.
type Match string

// The matches, strongest first.
const (
	ByKey     Match = "key"
	ByPrefix  Match = "prefix"
	ByTag     Match = "tag"
	ByText    Match = "text"
	ByMeaning Match = "meaning"
)

// strength is what the first note of each way scores.
var strength = map[Match]float64{ByKey: 1000, ByPrefix: 2, ByTag: 2, ByText: 1, ByMeaning: 1}

// Hit is a note that was found.
type Hit struct {
	Note
	Matched []Match `json:"matched"`

	score float64
}

// Found is the result of a search.
type Found struct {
	// Hits has the best first.
	Hits []Hit `json:"hits"`
	// Warning says why not all notes were compared by meaning, if they should have been.
	Warning string `json:"warning,omitempty"`
}

// Search finds notes by key, the start of a key, tag, words and meaning. A limit of 0 is the default.
func (s Store) Search(ctx context.Context, query string, limit int) (Found, error) {
	query, limit = strings.TrimSpace(clip.Head(query, maxQuery)), cmp.Or(limit, defaultLimit)
	switch {
	case query == "":
		return Found{}, Invalid("there is nothing to search for. Give some words, a key or a tag")
	case limit < 0 || limit > MaxLimit:
		return Found{}, Invalid("the limit must be from 1 to 100")
	case s.Empty():
		return Found{Hits: []Hit{}}, nil
	}
	vectors, warning := s.embed(ctx, []string{query})
	found := Found{Warning: warning}
	err := s.use(ctx, func(x *index) error {
		r, most := ranking{index: x}, limit+candidates
		r.offer(ByKey)(column[string](x, `SELECT key FROM notes WHERE key = ?`, query))
		r.offer(ByPrefix)(x.withPrefix(query, most))
		r.offer(ByTag)(column[string](x, `SELECT key FROM tags JOIN notes USING (id) WHERE tag = ? ORDER BY id DESC LIMIT ?`, strings.ToLower(query), most))
		r.offer(ByText)(x.withTerms(terms.Of(query), most))
		for _, vector := range vectors {
			r.offer(ByMeaning)(x.near(vector, most, searchCloseness))
		}
		found.Hits = r.best(limit)
		return r.err
	})
	return found, err
}

// withTerms returns the keys of the notes that have any of the terms, by BM25.
// Terms are only letters and digits, and are quoted, so none is taken for syntax.
func (x *index) withTerms(list []string, limit int) ([]string, error) {
	var phrases []string
	for _, term := range list {
		phrase := `"` + term + `"`
		if utf8.RuneCountInString(term) == 1 { // One Chinese character, where the index has pairs.
			phrase += "*"
		}
		if len(phrases) < maxTerms && !slices.Contains(phrases, phrase) {
			phrases = append(phrases, phrase)
		}
	}
	if len(phrases) == 0 {
		return nil, nil
	}
	return column[string](x, `SELECT key FROM (SELECT rowid AS id, bm25(words) AS score FROM words WHERE words MATCH ? ORDER BY score LIMIT ?)
		JOIN notes USING (id) ORDER BY score, key`, strings.Join(phrases, " OR "), limit)
}

// ranking fuses the orders that the ways of searching give, by reciprocal rank.
type ranking struct {
	*index
	hits []Hit
	err  error
}

func (r *ranking) offer(match Match) func([]string, error) {
	return r.offerIf(match, func(Note) bool { return true })
}

// offerIf reads each note from its file, so what is found is never out of date.
func (r *ranking) offerIf(match Match, wanted func(Note) bool) func([]string, error) {
	return func(keys []string, err error) {
		const damping = 10
		r.err = cmp.Or(r.err, err)
		for place, key := range keys {
			i := slices.IndexFunc(r.hits, func(h Hit) bool { return h.Key == key })
			if i < 0 {
				note, problem := r.read(key)
				if problem != nil || !wanted(note) {
					continue
				}
				r.err = cmp.Or(r.err, r.appraise(&note))
				i, r.hits = len(r.hits), append(r.hits, Hit{Note: note})
			}
			hit := &r.hits[i]
			if hit.score += strength[match] * weight(hit.Note) * damping / float64(damping+place); !slices.Contains(hit.Matched, match) {
				hit.Matched = append(hit.Matched, match)
			}
		}
	}
}

func (r *ranking) best(limit int) []Hit {
	slices.SortStableFunc(r.hits, func(a, b Hit) int { return cmp.Compare(b.score, a.score) })
	return append([]Hit{}, r.hits[:min(len(r.hits), limit)]...)
}
