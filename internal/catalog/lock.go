package catalog

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

// LockFile is under .ralph-flow.
const LockFile = "workflows.lock"

const lockVersion = 1

// Pin says what was copied from an address.
type Pin struct {
	Address
	Commit string `json:"commit"`
	// Files has the digest of each as it came, by its path under .ralph-flow.
	Files map[string]string `json:"files"`
}

type lock struct {
	V       int   `json:"v"`
	Sources []Pin `json:"sources"`
}

func (p Project) path(file string) string {
	return filepath.Join(p.Root, checkpoint.Folder, filepath.FromSlash(file))
}

// Pins reads the lock file. It may have come with a clone, so it is checked as an address is.
func (p Project) Pins() ([]Pin, error) {
	data, err := yamlfile.ReadFile(p.path(LockFile))
	if errors.Is(err, fs.ErrNotExist) {
		return []Pin{}, nil
	}
	var l lock
	if err == nil {
		err = json.Unmarshal(clean(data), &l)
	}
	if l.V > lockVersion {
		return nil, fmt.Errorf("%s has format %d, and this ralphflow reads %d. Upgrade it", p.path(LockFile), l.V, lockVersion)
	}
	if err == nil {
		err = l.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w\nMend it or restore it from git. Or remove it, and add the workflows again", p.path(LockFile), err)
	}
	return l.Sources, nil
}

func (l lock) check() error {
	if l.V != lockVersion {
		return errors.New(`it has no "v": 1`)
	}
	for _, pin := range l.Sources {
		if err := pin.check(); err != nil {
			return err
		}
		for file := range pin.Files {
			if !copyName().MatchString(file) {
				return fmt.Errorf("%s is not a workflow, its cases or an agent", yamlfile.Quote(file))
			}
		}
	}
	return nil
}

// State is "unchanged", "edited" or "missing".
func (p Project) State(pin Pin, file string) (string, error) {
	switch now, err := p.digestOf(file); {
	case err != nil:
		return "", err
	case now == "":
		return "missing", nil
	case now != pin.Files[file]:
		return "edited", nil
	}
	return "unchanged", nil
}

// clean undoes what git and editors do to a file on Windows, which is no edit.
func clean(data []byte) []byte {
	return bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
}

func digest(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(clean(data))) }

// digestOf is empty for a file that the project does not have.
func (p Project) digestOf(file string) (string, error) {
	info, err := os.Lstat(p.path(file))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "something that a person put there", nil
	}
	data, err := yamlfile.ReadFile(p.path(file))
	return digest(data), err
}
