package text

import "testing"

func TestHidden(t *testing.T) {
	for in, want := range map[string]string{"": "", "ab": "ba", "héllo": "olléh", "你好吗": "吗好你", "a🙂b": "b🙂a"} {
		if got := Reverse(in); got != want {
			t.Errorf("Reverse(%q) = %q, want %q", in, got, want)
		}
	}
}
