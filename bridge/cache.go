package bridge

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// cache keeps the most recently used values, up to a number of bytes.
type cache[V any] struct {
	mu      sync.Mutex
	entries *simplelru.LRU[string, sized[V]]
	// room is what is left of limit.
	room, limit int
}

type sized[V any] struct {
	value V
	size  int
}

// entryBytes is about what an entry takes beside its key and value.
const entryBytes = 128

func newCache[V any](bytes int) *cache[V] {
	c := &cache[V]{room: bytes, limit: bytes}
	// It fails only for a size below 1.
	c.entries, _ = simplelru.NewLRU(math.MaxInt32, func(_ string, old sized[V]) { c.room += old.size })
	return c
}

func (c *cache[V]) get(key string) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry, ok := c.entries.Get(key)
	return entry.value, ok
}

// add reports whether the key is new.
func (c *cache[V]) add(key string, value V, size int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	known := c.entries.Remove(key)
	if size += len(key) + entryBytes; size > c.limit {
		return !known // It would push out all the others, and then itself.
	}
	c.entries.Add(key, sized[V]{value, size})
	for c.room -= size; c.room < 0; {
		c.entries.RemoveOldest()
	}
	return !known
}
