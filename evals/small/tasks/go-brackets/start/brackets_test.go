package brackets

import "testing"

func TestBasics(t *testing.T) {
	if !Balanced("(a)") || Balanced("(a") {
		t.Error("round brackets are miscounted")
	}
}
