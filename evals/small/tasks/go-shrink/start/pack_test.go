package pack

import "testing"

func TestBasics(t *testing.T) {
	if got := Unpack(Pack([]byte("aaaa"))); string(got) != "aaaa" {
		t.Errorf("got %q", got)
	}
}
