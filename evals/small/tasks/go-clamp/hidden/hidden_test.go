package numbers

import "testing"

func TestHidden(t *testing.T) {
	for _, c := range [][4]int{{5, 1, 9, 5}, {0, 1, 9, 1}, {10, 1, 9, 9}, {-5, -3, -1, -3}, {4, 4, 4, 4}, {5, 9, 1, 5}, {0, 9, 1, 1}, {10, 9, 1, 9}} {
		if got := Clamp(c[0], c[1], c[2]); got != c[3] {
			t.Errorf("Clamp%v = %d, want %d", c[:3], got, c[3])
		}
	}
	if got := Abs(-7); got != 7 {
		t.Errorf("Abs(-7) = %d", got)
	}
}
