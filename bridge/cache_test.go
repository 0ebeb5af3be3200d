package bridge

import "testing"

func TestValueTooLargeForTheCacheEvictsNothing(t *testing.T) {
	c := newCache[bool](1000)
	c.add("small", true, 10)
	c.add("large", true, 2000)
	small, _ := c.get("small")
	if large, _ := c.get("large"); !small || large {
		t.Errorf("kept small: %v, large: %v", small, large)
	}
}
