package numbers

import "testing"

func TestBasics(t *testing.T) {
	if got := Abs(-2); got != 2 {
		t.Errorf("Abs(-2) = %d", got)
	}
}
