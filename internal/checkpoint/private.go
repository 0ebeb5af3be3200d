package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"
)

// Files that git ignores are the user's own, often secrets. One that comes to
// light because the run removed a rule looks new, and is not the run's work.

const privateSuffix = ".private"

// Paths is a set of files, and of folders, which end in a slash.
type Paths map[string]bool

// Hold reports whether a path, or a folder that it is in, is in the set.
func (p Paths) Hold(entry string) bool {
	for entry != "" && !p[entry] {
		entry, _ = path.Split(strings.TrimSuffix(entry, "/"))
	}
	return entry != ""
}

// NotePrivate remembers what git ignores now, at a moment when the files are the user's.
func (s *Store) NotePrivate(ctx context.Context) error {
	entries, err := s.Ignored(ctx)
	if err != nil {
		return err
	}
	// A folder is also listed when all in it happens to be ignored, and then so is that.
	slices.Sort(entries)
	s.mu.Lock()
	defer s.mu.Unlock()
	for i, entry := range entries {
		if !strings.HasSuffix(entry, "/") || i+1 == len(entries) || !strings.HasPrefix(entries[i+1], entry) {
			s.private[entry] = true
		}
	}
	return maybe.WriteFile(s.index+privateSuffix, []byte(strings.Join(slices.Sorted(maps.Keys(s.private)), "\x00")), 0o600)
}

func (s *Store) readPrivate() error {
	data, err := os.ReadFile(s.index + privateSuffix)
	s.private = Paths{}
	for _, entry := range records(string(data)) {
		s.private[entry] = true
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Uncovered reports whether a change is only that a file of the user's has ceased to be ignored.
func (s *Store) Uncovered(c Change) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return c.Status == "A" && s.private.Hold(c.Path)
}
