// Package embed turns texts into vectors that are close when the texts mean
// much the same. Callers must have a way to go on without.
package embed

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/internal/clip"
)

const (
	// Timeout is the longest that one request may take.
	Timeout = 5 * time.Second
	// Batch is the most texts in one request. Some providers take no more.
	Batch = 10
	// maxText is in bytes, so that no text is past the 512 tokens that small models take.
	maxText = 500
	// rest is how long a provider that failed is left alone.
	rest = time.Minute
)

// Embedder asks one model for vectors. It is safe for concurrent use.
type Embedder struct {
	bridge *bridge.Bridge
	name   string

	mu       sync.Mutex
	failure  error
	failedAt time.Time
}

// New returns the embedder for a model's name, or nil if that is empty. It contacts nothing.
func New(b *bridge.Bridge, name string) *Embedder {
	if name == "" {
		return nil
	}
	return &Embedder{bridge: b, name: name}
}

// Model is provider/model. Only vectors of the same model can be compared.
func (e *Embedder) Model() string {
	if model, err := e.bridge.Resolve(e.name); err == nil {
		return model.Provider + "/" + model.Model
	}
	return e.name
}

// Embed returns a vector for the start of each text. After a failure it fails at
// once for a minute, so that a provider that is down is not waited for each time.
func (e *Embedder) Embed(ctx context.Context, texts []string) (vectors [][]float32, err error) {
	e.mu.Lock()
	if time.Since(e.failedAt) < rest {
		err = e.failure
	}
	e.mu.Unlock()
	if err != nil {
		return nil, err
	}
	for batch := range slices.Chunk(texts, Batch) {
		more, err := e.request(ctx, batch)
		if err != nil {
			return nil, err
		}
		vectors = append(vectors, more...)
	}
	return vectors, nil
}

func (e *Embedder) request(ctx context.Context, texts []string) ([][]float32, error) {
	input := make([]string, len(texts))
	for i, text := range texts {
		if input[i] = clip.Line(text, maxText); input[i] == "" {
			input[i] = "-" // Providers refuse an empty text.
		}
	}
	timed, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	vectors, err := e.bridge.Embed(timed, e.name, input)
	if err == nil {
		return vectors, nil
	}
	err = fmt.Errorf("embedding model %s: %w", e.name, err)
	if ctx.Err() == nil {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.failure, e.failedAt = err, time.Now()
	}
	return nil, err
}

// Cosine is 1 for vectors that point the same way, and 0 for unrelated ones or two of different lengths.
func Cosine(a, b []float32) float64 {
	if len(a) != len(b) {
		return 0
	}
	var dot, aa, bb float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		dot, aa, bb = dot+x*y, aa+x*x, bb+y*y
	}
	if aa == 0 || bb == 0 {
		return 0
	}
	return dot / math.Sqrt(aa*bb)
}
