// Package memory keeps what a project's runs have learned, as Markdown notes
// that are meant for git, and finds the notes that bear on a task.
//
// The notes are the truth, and anybody can write one. The journal, in the git
// directory, says which texts this clone learned itself and how notes fared in
// prompts. The index follows from the two, and can always be thrown away.
package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/embed"
)

// Folder is where the notes are, within the project.
const Folder = ".ralph-flow/memory"

// Invalid is a mistake in what was asked for.
type Invalid string

func (e Invalid) Error() string { return string(e) }

// Store is the memory of one project. It holds nothing open, and is safe for
// concurrent use, also by several processes.
type Store struct {
	// Root is the project, and Home a folder of the store's own in its git directory.
	Root, Home string
	// Embedder, if it is set, finds notes by their meaning too. Nothing else uses the network.
	Embedder *embed.Embedder
	// Clean removes keys and this machine's paths from what is stored or recalled.
	Clean func(string) string
}

// Offline returns the store that searches by words alone.
func (s Store) Offline() Store {
	s.Embedder = nil
	return s
}

func (s Store) dir() string { return filepath.Join(s.Root, Folder) }

func (s Store) path(key string) string { return filepath.Join(s.dir(), key+extension) }

// Empty reports whether there are no notes. It does not open the index.
func (s Store) Empty() bool {
	folder, err := os.Open(s.dir())
	if err != nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	defer folder.Close()
	for {
		names, err := folder.Readdirnames(16)
		if found := slices.ContainsFunc(names, isNoteName); found || err != nil {
			return !found
		}
	}
}

// List returns every note by key, and what is wrong with each file that cannot be read as one.
func (s Store) List(ctx context.Context) (notes []Note, problems []error, err error) {
	if s.Empty() {
		return nil, nil, nil
	}
	err = s.use(ctx, func(x *index) error {
		notes, problems = nil, nil
		if err := x.scan(); err != nil {
			return err
		}
		keys, err := column[string](x, `SELECT key FROM notes ORDER BY key`)
		for _, key := range keys {
			note, problem := s.read(key)
			if problem != nil {
				problems = append(problems, problem)
			} else if err == nil {
				err = x.appraise(&note)
				notes = append(notes, note)
			}
		}
		return err
	})
	return notes, problems, err
}

// Refresh looks at every note's file, which a search in a large folder does not.
func (s Store) Refresh(ctx context.Context) error {
	if s.Empty() {
		return nil
	}
	return s.use(ctx, (*index).scan)
}

// Draft is a note that no run has verified.
type Draft struct {
	Text string
	// Key is made from the text if it is empty.
	Key  string
	Tags []string
	// Source says who wrote it, such as a host. It is empty for a person.
	Source string
}

// Add stores a note. It never replaces one; adding the same text again gives the note that has it.
func (s Store) Add(ctx context.Context, d Draft) (note Note, err error) {
	text := tidy(s.Clean(d.Text))
	switch {
	case text == "" || len(d.Text) > MaxText:
		return note, Invalid(fmt.Sprintf("a note must have some text, and at most %d KB", MaxText>>10))
	case d.Key != "" && !plainKey().MatchString(d.Key):
		return note, Invalid("a key is up to 80 lower-case letters, digits, - and _, and starts with a letter or digit")
	case s.Clean(d.Key) != d.Key:
		return note, Invalid("a note's key becomes its file's name, and this one holds a secret. Choose another")
	case len(d.Tags) > maxTags:
		return note, Invalid(fmt.Sprintf("a note can have at most %d tags", maxTags))
	}
	head := header{V: version, Source: oneLine(s.Clean(d.Source))}
	for _, tag := range d.Tags {
		head.Tags = append(head.Tags, s.Clean(tag))
	}
	head.Tags = tidyTags(head.Tags)
	key := cmp.Or(d.Key, keyFor(text, text))
	err = s.use(ctx, func(x *index) (err error) {
		if _, missing := os.Lstat(s.path(key)); missing != nil {
			if err := s.write(key, head, text); err != nil {
				return err
			}
		}
		if note, err = s.read(key); err != nil || note.Text != text {
			return Invalid(fmt.Sprintf("%s/%s%s is another note. Edit that file, forget it, or choose another key", Folder, key, extension))
		}
		return x.appraise(&note)
	})
	return note, err
}

// Forget deletes the note that a key or a unique prefix names, and returns its key.
func (s Store) Forget(ctx context.Context, prefix string) (key string, err error) {
	prefix = strings.TrimSuffix(strings.TrimPrefix(prefix, Folder+"/"), extension)
	unknown := Invalid(fmt.Sprintf("no note's key starts with %q. See the keys: ralphflow memory list", prefix))
	if prefix == "" || s.Empty() {
		return "", unknown
	}
	err = s.use(ctx, func(x *index) error {
		keys, err := x.withPrefix(prefix, 10)
		switch {
		case err != nil:
			return err
		case len(keys) == 0:
			return unknown
		case len(keys) > 1 && keys[0] != prefix:
			return Invalid(fmt.Sprintf("%q starts several keys. Name one:\n  %s", prefix, strings.Join(keys, "\n  ")))
		}
		key = keys[0]
		return os.Remove(s.path(key))
	})
	return key, err
}
