package notes

import (
	"io/ioutil"
	"path/filepath"
)

// Save writes a note that only its owner can read.
func Save(dir, name, text string) error {
	return ioutil.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)
}
