// Package draft opens, reviews and saves workflows for the editor.
package draft

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/yamledit"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
	"github.com/ralphflow/ralphflow/workflow"
)

// Where a workflow is kept. Only the project's can be saved in place.
const (
	InProject = "project"
	OfUser    = "user"
	Builtin   = "builtin"
)

// The reasons for which a save would destroy someone's work.
var (
	ErrChanged = errors.New("has changed since it was opened")
	ErrExists  = errors.New("exists already")
)

// Shelf is the workflows that a project can run.
type Shelf struct {
	Project *driver.Project
	// saving makes comparing and replacing one act for every page of this process.
	saving sync.Mutex
}

// File is a workflow's text, as a text box holds it.
type File struct {
	Name   string `json:"name"`
	Origin string `json:"origin"`
	// Path is from the project's root, for a file of the project.
	Path string `json:"path,omitempty"`
	Text string `json:"text"`
	// Version stands for the bytes of a file of the project.
	Version string `json:"version,omitempty"`

	raw string
}

func (s *Shelf) locate(source workflow.Source) File {
	if source.Builtin {
		return File{Name: source.Name, Origin: Builtin}
	}
	// The user's folder can lie inside a project that is their home.
	path, err := filepath.Rel(s.Project.Root, source.File)
	if err != nil || !slices.Contains(config.WorkflowDirs("", func(string) string { return "" }), filepath.Dir(path)) {
		return File{Name: source.Name, Origin: OfUser}
	}
	return File{Name: source.Name, Origin: InProject, Path: path}
}

// find takes a name and never a path.
func (s *Shelf) find(name string) (workflow.Source, error) {
	sources, err := s.Project.Library().List()
	if err != nil {
		return workflow.Source{}, err
	}
	if i := slices.IndexFunc(sources, func(source workflow.Source) bool { return source.Name == name }); i >= 0 {
		return sources[i], nil
	}
	return workflow.Source{}, fmt.Errorf("there is no workflow %s: %w", yamlfile.Quote(name), fs.ErrNotExist)
}

// Open reads the workflow that a name stands for.
func (s *Shelf) Open(name string) (File, error) {
	source, err := s.find(name)
	if err != nil {
		return File{}, err
	}
	return s.read(source)
}

func (s *Shelf) read(source workflow.Source) (File, error) {
	file := s.locate(source)
	data, err := s.bytesOf(source, file)
	switch {
	case err != nil:
		return file, driver.Usagef("%s cannot be opened (%w). The editor follows no link out of the project", file.Name, err)
	case len(data) > yamlfile.MaxSize:
		return file, driver.Usagef("%s is larger than 1 MiB. Move long text into files of its own", file.Name)
	case !utf8.Valid(data):
		return file, driver.Usagef("%s is not UTF-8. Save it as UTF-8 in a text editor first", file.Name)
	}
	return file.holding(string(data)), nil
}

func (s *Shelf) bytesOf(source workflow.Source, file File) ([]byte, error) {
	if file.Origin != InProject {
		return source.Read()
	}
	f, err := os.OpenInRoot(s.Project.Root, file.Path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, yamlfile.MaxSize+1))
}

func (f File) holding(raw string) File {
	if f.raw, f.Text = raw, yamledit.Plain(raw); f.Origin == InProject {
		f.Version = fmt.Sprintf("%x", sha256.Sum256([]byte(raw)))
	}
	return f
}

// Save replaces a file of the project, if it is still at the version that was
// opened. The file keeps its mode, its BOM and its line breaks.
func (s *Shelf) Save(name, version, text string) (File, error) {
	s.saving.Lock()
	defer s.saving.Unlock()
	file, err := s.Open(name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && (file.Origin != InProject || file.Version != version) {
		return File{}, fmt.Errorf("the file of %s %w", name, ErrChanged)
	} else if err != nil {
		return File{}, err
	}
	file = file.holding(yamledit.Restore(file.raw, text))
	return file, s.write(file, func(dir *os.Root, base string) error {
		info, err := dir.Lstat(base)
		switch {
		case err != nil:
			return err
		case !info.Mode().IsRegular():
			return errors.New("it is a link, and the editor writes through none")
		case info.Mode()&0o200 == 0:
			return errors.New("it is read-only")
		}
		return writeWhole(dir, base, file.raw, info.Mode().Perm())
	})
}

var newName = lazy.Regexp(`^[\pL\p{Nd}_][\pL\pM\p{Nd}_-]{0,59}$`)

// Create adds a file to the project. It may hide a built-in or a user's workflow, and nothing of the project's.
func (s *Shelf) Create(name, text string) (File, error) {
	if !newName().MatchString(name) {
		return File{}, driver.Usagef("%s cannot name a workflow. Use up to 60 letters, digits, _ and -", yamlfile.Quote(name))
	}
	s.saving.Lock()
	defer s.saving.Unlock()
	if source, err := s.find(name); err == nil && s.locate(source).Origin == InProject {
		return File{}, fmt.Errorf("%s %w", s.locate(source).Path, ErrExists)
	}
	file := File{Name: name, Origin: InProject, Path: filepath.Join(checkpoint.Folder, "workflows", name+".yaml")}.holding(text)
	return file, s.write(file, func(dir *os.Root, base string) error {
		// A link, unlike a rename, fails if the name has been taken meanwhile.
		whole := "." + rand.Text()
		if err := writeWhole(dir, whole, file.raw, 0o666); err != nil {
			return err
		}
		defer func() { _ = dir.Remove(whole) }() // A hidden file is no workflow.
		err := dir.Link(whole, base)
		if errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("%s %w", file.Path, ErrExists)
		}
		return err
	})
}

// write hands put the file's folder, which no link can have led out of the project.
func (s *Shelf) write(file File, put func(dir *os.Root, base string) error) error {
	if len(file.raw) > yamlfile.MaxSize {
		return driver.Usagef("a workflow cannot be larger than 1 MiB. Move long text into files of its own")
	}
	dir, err := s.folder(filepath.Dir(file.Path))
	if err == nil {
		defer dir.Close()
		err = put(dir, filepath.Base(file.Path))
	}
	if err != nil && !errors.Is(err, ErrExists) {
		return driver.Usagef("%s cannot be saved: %w", file.Path, err)
	}
	return err
}

func (s *Shelf) folder(path string) (*os.Root, error) {
	root, err := os.OpenRoot(s.Project.Root)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if err := root.MkdirAll(path, 0o777); err != nil {
		return nil, err
	}
	return root.OpenRoot(path)
}
