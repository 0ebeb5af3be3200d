// Package tasklist reads the open items of a Markdown checklist or a prd.json,
// and ticks one off without touching another byte. It does no I/O.
package tasklist

import (
	"cmp"
	"errors"
	"slices"

	"github.com/ralphflow/ralphflow/engine"
)

// Format finds all of a file's entries, done or not, in the file's order.
type Format func(text []byte) ([]entry, error)

type entry struct {
	engine.Item
	done     bool
	priority float64
	// ticks are the edits that mark it done, in the file's order.
	ticks []edit
}

type edit struct {
	from, to int
	text     string
}

// ErrGone is the error for an item that the file no longer has.
var ErrGone = errors.New("the item is no longer there")

func (f Format) entries(text []byte) ([]entry, error) {
	entries, err := f(text)
	seen := map[string]int{}
	for i, e := range entries {
		entries[i].Twins = seen[e.Name]
		seen[e.Name]++
	}
	return entries, err
}

// identity is what stays the same of an item when its detail is edited.
func identity(item engine.Item) engine.Item { return engine.Item{Name: item.Name, Twins: item.Twins} }

// Open returns the items that are still to do, in the order to do them.
// Those that are owed are among them even if the file has them as done.
func (f Format) Open(text []byte, owed ...engine.Item) ([]engine.Item, error) {
	undone := map[engine.Item]bool{}
	for _, item := range owed {
		undone[identity(item)] = true
	}
	entries, err := f.entries(text)
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.priority, b.priority) })
	var items []engine.Item
	for _, e := range entries {
		if !e.done || undone[identity(e.Item)] {
			items = append(items, e.Item)
		}
	}
	return items, err
}

// Tick returns text with an item marked done.
func (f Format) Tick(text []byte, item engine.Item) ([]byte, error) {
	entries, err := f.entries(text)
	i := slices.IndexFunc(entries, func(e entry) bool { return identity(e.Item) == identity(item) })
	if i < 0 {
		return nil, cmp.Or(err, ErrGone)
	}
	text = slices.Clone(text)
	for _, tick := range slices.Backward(entries[i].ticks) {
		text = slices.Replace(text, tick.from, tick.to, []byte(tick.text)...)
	}
	return text, nil
}
