package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"
)

const (
	bom         = "\uFEFF"
	largestFile = 4 << 20
)

// tree is a project's files as they are going to be.
type tree struct {
	root  string
	files []*file
	// byPath makes two links to a file one file.
	byPath map[string]*file
}

type file struct {
	// name is from the project's root, and path has its links resolved.
	name, path string
	// text and original are without the bom.
	text, original, bom string
	eol                 string
	exists, existed     bool
	// linked is set when a symlink leads here, which removal would break.
	linked bool
}

func newTree(root string) (*tree, error) {
	root, err := filepath.EvalSymlinks(root)
	return &tree{root: root, byPath: map[string]*file{}}, err
}

func (t *tree) abs(name string) string { return filepath.Join(t.root, filepath.FromSlash(name)) }

// has reports whether anything has that name on disk.
func (t *tree) has(name string) bool {
	_, err := os.Lstat(t.abs(name))
	return err == nil
}

// open reads a file that need not exist.
func (t *tree) open(name string) (*file, error) {
	resolved, err := t.resolve(name)
	if err != nil {
		return nil, err
	}
	f := t.byPath[resolved]
	if f == nil {
		f = &file{name: name, path: resolved, eol: "\n"}
		if err := f.read(); err != nil {
			return nil, err
		}
		t.files, t.byPath[resolved] = append(t.files, f), f
	}
	if info, err := os.Lstat(t.abs(name)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		f.linked = true
	}
	return f, nil
}

func (t *tree) resolve(name string) (string, error) {
	if !t.has(name) && name != "." {
		folder, err := t.resolve(path.Dir(name))
		if info, missing := os.Stat(folder); missing == nil && !info.IsDir() {
			return "", fmt.Errorf("%s is a file where a folder is needed. Move it away", path.Dir(name))
		}
		return filepath.Join(folder, path.Base(name)), err
	}
	resolved, err := filepath.EvalSymlinks(t.abs(name))
	if err != nil {
		return "", fmt.Errorf("%s is a link that leads nowhere. Mend it or remove it", name)
	}
	return resolved, nil
}

func (t *tree) missingFolders(name string) (folders []string) {
	for folder := path.Dir(name); folder != "." && !t.has(folder); folder = path.Dir(folder) {
		folders = append(folders, folder)
	}
	return folders
}

// vacated reports whether a folder had some of the files that were opened, and is to have none.
func (t *tree) vacated(folder string) (vacated bool) {
	for _, f := range t.files {
		if strings.HasPrefix(f.name, folder+"/") {
			if f.exists {
				return false
			}
			vacated = true
		}
	}
	return vacated
}

func (f *file) read() error {
	info, err := os.Stat(f.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a file. Move it away", f.name)
	case info.Size() > largestFile:
		return fmt.Errorf("%s is over %d MiB, which is too large to edit", f.name, largestFile>>20)
	}
	data, err := os.ReadFile(f.path)
	if err != nil {
		return err
	}
	if slices.Contains(data, 0) {
		return fmt.Errorf("%s is not UTF-8 text. Save it as that", f.name)
	}
	text, marked := strings.CutPrefix(string(data), bom)
	if marked {
		f.bom = bom
	}
	if first, _, found := strings.Cut(text, "\n"); found && strings.HasSuffix(first, "\r") {
		f.eol = "\r\n"
	}
	f.text, f.original, f.exists, f.existed = text, text, true, true
	return nil
}

// lines gives text the file's line endings.
func (f *file) lines(text string) string { return strings.ReplaceAll(text, "\n", f.eol) }

func (f *file) set(text string) { f.text, f.exists = text, true }

// generate replaces the text, in the line endings that a checkout may have given it.
func (f *file) generate(text string) { f.set(f.lines(text)) }

func (f *file) remove() { f.text, f.exists = "", false }

// Action is what happens to a file.
type Action int

// The actions.
const (
	Create Action = iota
	Update
	Remove
)

// Change is what happens to one file.
type Change struct {
	Action Action
	// Path is absolute, with links resolved.
	Path string
	text string
}

func (f *file) change() (_ Change, changed bool) {
	change := Change{Action: Update, Path: f.path, text: f.bom + f.text}
	switch {
	case !f.existed:
		change.Action = Create
		return change, f.exists
	case !f.exists && !f.linked:
		change.Action = Remove
		return change, true
	}
	return change, f.text != f.original
}

// Apply makes the changes, and tells of each. A file is replaced whole or not at all.
func (p *Plan) Apply(done func(Change)) error {
	for _, change := range p.Changes {
		if err := change.apply(); err != nil {
			return err
		}
		done(change)
	}
	for _, folder := range p.folders {
		if info, err := os.Lstat(folder); err == nil && info.IsDir() {
			_ = os.Remove(folder) // It stays if the user has put something in it.
		}
	}
	return nil
}

func (c Change) apply() error {
	if c.Action == Remove {
		return os.Remove(c.Path)
	}
	if err := os.MkdirAll(filepath.Dir(c.Path), 0o777); err != nil {
		return err
	}
	return maybe.WriteFile(c.Path, []byte(c.text), 0o666) // An existing file keeps its mode.
}
