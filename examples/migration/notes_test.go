package notes

import "testing"

func TestASavedNoteIsListedAndLoaded(t *testing.T) {
	dir := t.TempDir()
	if err := Save(dir, "shopping", "milk"); err != nil {
		t.Fatal(err)
	}
	names, _ := List(dir)
	if text, _ := Load(dir, "shopping"); len(names) != 1 || text != "milk" {
		t.Errorf("got %q and %q", names, text)
	}
}
