package brackets

import "testing"

func TestHidden(t *testing.T) {
	for in, want := range map[string]bool{
		"": true, "a": true, "f(a[1], {b})": true, "()[]{}": true,
		")(": false, "([)]": false, "{": false, "]": false, "(]": false, "(()": false,
	} {
		if got := Balanced(in); got != want {
			t.Errorf("Balanced(%q) = %v", in, got)
		}
	}
}
