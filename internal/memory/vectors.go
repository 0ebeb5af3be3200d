package memory

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/internal/embed"
	"github.com/ralphflow/ralphflow/internal/words"
)

const (
	// embeddingTime is how long one search goes on asking for the vectors that notes lack.
	embeddingTime = 2 * time.Second
	// shortlist is how many notes, the nearest by their sketches, are compared in full.
	shortlist = 150
	// The least closeness of a note that is recalled, and of one that a search shows.
	recallCloseness, searchCloseness = 0.3, 0.15
)

// strangers stand for the notes that have nothing to do with a query. Models differ in how alike they find
// any two texts, so closeness is measured from these. Their vectors are stored under negative ids.
var strangers = []string{
	"The telescope driver failed its test: the mirror's angle was wrong. Fixed the function that aims it.",
	"Add a recipe for plum jam to the cookbook module, and update the documentation.",
	"Step check failed with exit 1: the chess engine castled through check. Changed the move generator.",
	"Rename the beehive variables in the orchard simulator's source files.",
}

// embed returns the vectors of texts, having first got some of those that notes lack. The index
// is not held while the provider is asked. Whatever goes wrong is a warning, and words still work.
func (s Store) embed(ctx context.Context, texts []string) (vectors [][]float32, warning string) {
	if s.Embedder == nil || len(texts) == 0 {
		return nil, ""
	}
	cleaned := make([]string, len(texts))
	for i, text := range texts {
		cleaned[i] = s.Clean(text)
	}
	vectors, err := s.Embedder.Embed(ctx, cleaned)
	if err != nil {
		return nil, fmt.Sprintf("Notes were searched by their words alone: %v", err)
	}
	// A server may put another model behind the same name.
	model := fmt.Sprint(s.Embedder.Model(), " ", len(vectors[0]))
	var batch []unembedded
	for deadline := time.Now().Add(embeddingTime); ; {
		lacking := 0
		err = s.use(ctx, func(x *index) (err error) {
			if err = x.keepVectors(model, batch); err == nil {
				batch, lacking, err = x.lackingVectors()
			}
			return err
		})
		if err == nil && len(batch) == 0 {
			return vectors, ""
		}
		if err == nil && time.Now().After(deadline) {
			return vectors, fmt.Sprintf("%s cannot be found by meaning yet. Each search embeds more.", words.Count(lacking, "note"))
		}
		if err == nil {
			err = s.fill(ctx, batch)
		}
		if err != nil {
			return vectors, fmt.Sprintf("Not all notes can be found by meaning: %v", err)
		}
	}
}

// unembedded is a note or a stranger on its way to having a vector.
type unembedded struct {
	id           int64
	digest, text string
	vector       []float32
}

func (s Store) fill(ctx context.Context, batch []unembedded) error {
	var texts []string
	for _, u := range batch {
		texts = append(texts, s.Clean(u.text))
	}
	vectors, err := s.Embedder.Embed(ctx, texts)
	for i, vector := range vectors {
		batch[i].vector = vector
	}
	return err
}

// lackingVectors returns the next batch, newest first, and how many notes have no vector.
func (x *index) lackingVectors() (batch []unembedded, lacking int, err error) {
	if has, err := single[bool](x, `SELECT 1 FROM vectors WHERE id < 0 LIMIT 1`); err != nil {
		return nil, 0, err
	} else if !has {
		for i, text := range strangers {
			batch = append(batch, unembedded{id: int64(-1 - i), text: text})
		}
	}
	lacking, err = single[int](x, `SELECT (SELECT count(*) FROM words_docsize) - (SELECT count(*) FROM sketches)`)
	if err != nil || lacking == 0 {
		return batch, 0, err
	}
	var u unembedded
	var key string
	err = x.each(`SELECT id, key, digest FROM notes WHERE digest != '' AND id NOT IN (SELECT id FROM sketches) ORDER BY id DESC LIMIT ?`,
		[]any{embed.Batch - len(batch)}, []any{&u.id, &key, &u.digest}, func() {
			note, _ := x.read(key) // The next scan drops one that is no longer readable.
			u.text = note.Text
			batch = append(batch, u)
		})
	return batch, lacking, err
}

// keepVectors drops those of any other model, and leaves out a note that has changed meanwhile.
func (x *index) keepVectors(model string, batch []unembedded) error {
	old, err := x.meta("model")
	if err == nil && old != model {
		err = errors.Join(x.exec(`DELETE FROM vectors; DELETE FROM sketches`), x.setMeta("model", model))
	}
	for _, u := range batch {
		digest, readErr := single[string](x, `SELECT digest FROM notes WHERE id = ?`, u.id)
		packed, packErr := binary.Append(nil, binary.LittleEndian, u.vector)
		if err = errors.Join(err, readErr, packErr); err != nil || digest != u.digest {
			continue
		}
		if err = x.exec(`INSERT OR REPLACE INTO vectors VALUES (?, ?)`, u.id, packed); err == nil && u.id > 0 {
			err = x.exec(`INSERT OR REPLACE INTO sketches VALUES (?, ?)`, u.id, sketchOf(u.vector))
		}
	}
	return err
}

// sketchOf keeps the sign of each number. Vectors that are close differ in few of them.
func sketchOf(vector []float32) []byte {
	sketch := make([]byte, (len(vector)+63)/64*8)
	for i, number := range vector {
		if number > 0 {
			sketch[i/8] |= 1 << (i % 8)
		}
	}
	return sketch
}

func distance(a, b []byte) (differing int) {
	for i := 0; i+8 <= min(len(a), len(b)); i += 8 {
		differing += bits.OnesCount64(binary.LittleEndian.Uint64(a[i:]) ^ binary.LittleEndian.Uint64(b[i:]))
	}
	return differing
}

type neighbour struct {
	id        int64
	key       string
	closeness float64
}

func closestFirst(a, b neighbour) int {
	return cmp.Or(cmp.Compare(b.closeness, a.closeness), cmp.Compare(b.id, a.id))
}

// near returns the keys of the notes that are at least so close to a vector, closest first.
func (x *index) near(vector []float32, limit int, least float64) (keys []string, err error) {
	neighbours, err := x.neighbours(vector)
	for _, n := range neighbours {
		if n.closeness >= least && len(keys) < limit {
			keys = append(keys, n.key)
		}
	}
	return keys, err
}

// neighbours gives each a closeness from 0, for one that is as far off as the strangers, to 1.
func (x *index) neighbours(vector []float32) ([]neighbour, error) {
	var n neighbour
	var blob sql.RawBytes
	var all, notes []neighbour
	sketch := sketchOf(vector)
	err := x.each(`SELECT id, bits FROM sketches`, nil, []any{&n.id, &blob}, func() {
		n.closeness = -float64(distance(sketch, blob))
		all = append(all, n)
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(all, closestFirst)
	var ids []string
	for _, n := range all[:min(len(all), shortlist)] {
		ids = append(ids, fmt.Sprint(n.id))
	}
	var floor float64
	other := make([]float32, len(vector))
	err = x.each(`SELECT id, coalesce(key, ''), vector FROM vectors LEFT JOIN notes USING (id) WHERE id < 0 OR id IN (`+strings.Join(ids, ",")+`)`,
		nil, []any{&n.id, &n.key, &blob}, func() {
			if size, _ := binary.Decode(blob, binary.LittleEndian, other); size != len(blob) {
				return
			}
			if n.closeness = embed.Cosine(vector, other); n.id < 0 {
				floor += n.closeness / float64(len(strangers))
			} else {
				notes = append(notes, n)
			}
		})
	for i, n := range notes {
		notes[i].closeness = (n.closeness - floor) / (1 - floor)
	}
	slices.SortFunc(notes, closestFirst)
	return notes, err
}
