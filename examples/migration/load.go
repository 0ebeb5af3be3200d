// Package notes keeps notes as files in a folder.
package notes

import (
	"io/ioutil"
	"path/filepath"
)

// Load returns a note's text.
func Load(dir, name string) (string, error) {
	text, err := ioutil.ReadFile(filepath.Join(dir, name))
	return string(text), err
}
