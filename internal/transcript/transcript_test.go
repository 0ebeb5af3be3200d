package transcript

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ignore([]byte) error { return nil }

func TestATornLastLineIsNotReadAndIsWrittenOver(t *testing.T) {
	for _, torn := range []string{"", `{"a":`, "33", "\x00\x00\x00}\n"} {
		path := filepath.Join(t.TempDir(), "t.jsonl")
		must(t, os.WriteFile(path, []byte("1\n2\n"+torn), 0o600))
		var read []byte
		for line, err := range Lines(path, 2) {
			must(t, err)
			read = append(read, line...)
		}
		w, err := Open(path, ignore)
		must(t, err)
		_, err = w.Append(3, true)
		must(t, errors.Join(err, w.Close()))
		if all, _ := os.ReadFile(path); string(read) != "2\n" || string(all) != "1\n2\n3\n" {
			t.Errorf("after %q: read %q, and the file holds %q", torn, read, all)
		}
	}
}

// A line after half of one would leave damage in the middle, which no resume could read past.
func TestNothingFollowsAFailedWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.jsonl")
	w, err := Open(path, ignore)
	must(t, err)
	defer w.Close()
	working := w.file
	w.file = nil
	_, first := w.Append(1, false)
	w.file = working
	_, second := w.Append(2, false)
	if all, _ := os.ReadFile(path); first == nil || second == nil || len(all) > 0 {
		t.Errorf("the errors are %v and %v, and the file holds %q", first, second, all)
	}
}
