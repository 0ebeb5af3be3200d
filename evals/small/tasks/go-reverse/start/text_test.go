package text

import "testing"

func TestBasics(t *testing.T) {
	if got := Reverse("abc"); got != "cba" {
		t.Errorf("got %q", got)
	}
}
