package branch

import (
	"bytes"
	"encoding/gob"
	"os"
	"path/filepath"
)

// journal is the last commit, noted before HEAD moves to it. A Commit that is
// repeated finishes it rather than merging again, which among repeated lines
// could make a change twice. It is a gob because file names need not be UTF-8.
type journal struct {
	From, To, Commit string
	Plan             plan
}

func (c checkout) journalFile() string {
	return filepath.Join(c.gitDir, "ralphflow", "last-commit")
}

// readJournal takes a torn journal for none, as HEAD never moved to its commit.
func (c checkout) readJournal() (last journal, ok bool) {
	data, err := os.ReadFile(c.journalFile())
	ok = err == nil && gob.NewDecoder(bytes.NewReader(data)).Decode(&last) == nil
	return last, ok
}

func (c checkout) writeJournal(j journal) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(j); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(c.journalFile()), 0o700); err != nil {
		return err
	}
	return os.WriteFile(c.journalFile(), data.Bytes(), 0o600)
}
