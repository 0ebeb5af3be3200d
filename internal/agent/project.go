package agent

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// offLimits are the folders, at any depth, that file tools never write in.
var offLimits = []string{".git", ".ralph-flow/runs", ".ralph-flow/memory"}

// location is a path inside the project. All access goes through root, which
// holds even if a link changes after the path was checked.
type location struct {
	root *os.Root
	// rel is relative to root and free of links.
	rel string
	// given is the path as the model wrote it, and abs the same made absolute.
	given, abs string
}

// locate finds a path that need not exist yet. The caller closes the root.
func (a *Agent) locate(path string) (location, error) {
	if path == "" {
		return location{}, errors.New(`"path" is empty; name a file`)
	}
	abs := filepath.Clean(path)
	if !filepath.IsAbs(abs) {
		abs = filepath.Join(a.Dir, abs)
	}
	top := resolve(a.Root)
	rel, err := filepath.Rel(top, resolve(abs))
	if err != nil || !filepath.IsLocal(rel) {
		return location{}, fmt.Errorf("%s leads outside the project; file tools work only inside it", path)
	}
	root, err := os.OpenRoot(top)
	return location{root: root, rel: rel, given: path, abs: abs}, err
}

// locateWritable is locate for a file that is about to change.
func (a *Agent) locateWritable(path string) (location, error) {
	at, err := a.locate(path)
	if err != nil {
		return at, err
	}
	asWritten, _ := filepath.Rel(a.Root, at.abs)
	for _, folder := range offLimits {
		// The folder may itself be a link to somewhere with a harmless name.
		target, _ := filepath.Rel(at.root.Name(), resolve(filepath.Join(a.Root, folder)))
		if strings.Contains(folded(at.rel), folded(folder)) || strings.HasPrefix(folded(at.rel), folded(target)) ||
			filepath.IsLocal(asWritten) && strings.Contains(folded(asWritten), folded(folder)) {
			_ = at.root.Close()
			return location{}, fmt.Errorf("%s is in %s, which is not yours to change; leave it as it is", path, folder)
		}
	}
	return at, nil
}

// folded spells a path so that whole names can be compared, in any letter case.
func folded(path string) string {
	return "/" + strings.ToLower(strings.ToUpper(filepath.ToSlash(path))) + "/"
}

// resolve follows the links in an absolute path, also where it does not exist yet.
func resolve(path string) string {
	const maxLinks = 40
	missing := ""
	for links := 0; links < maxLinks && path != filepath.Dir(path); {
		if found, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Join(found, missing)
		}
		target, err := os.Readlink(path)
		if err != nil {
			path, missing = filepath.Dir(path), filepath.Join(filepath.Base(path), missing)
			continue
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.EvalSymlinks(filepath.Dir(path))
			target = filepath.Join(dir, target)
		}
		path, links = filepath.Clean(target), links+1
	}
	return filepath.Join(path, missing)
}

// open opens a regular file, and nothing that could block or never end.
func (at location) open() (*os.File, fs.FileInfo, error) {
	info, err := at.root.Stat(at.rel)
	switch {
	case err != nil:
		return nil, nil, at.explain(err)
	case info.IsDir():
		return nil, nil, fmt.Errorf("%s is a folder; list it with shell, or name a file", at.given)
	case !info.Mode().IsRegular():
		return nil, nil, fmt.Errorf("%s is not a regular file; use shell for it", at.given)
	}
	file, err := at.root.OpenFile(at.rel, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return file, info, at.explain(err)
}

// replace swaps in the whole new file or leaves the old one, which is nil if there is none.
func (at location) replace(content string, old fs.FileInfo) error {
	dir := filepath.Dir(at.rel)
	if err := at.root.MkdirAll(dir, 0o777); err != nil {
		return at.explain(err)
	}
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode()
	}
	temp := filepath.Join(dir, ".ralphflow-"+rand.Text())
	file, err := at.root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm())
	if err != nil {
		return at.explain(err)
	}
	_, err = file.WriteString(content)
	if err == nil && old != nil {
		err = file.Chmod(mode) // The umask may have narrowed it.
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = at.root.Rename(temp, at.rel)
	}
	if err != nil {
		_ = at.root.Remove(temp)
	}
	return at.explain(err)
}

// explain words a system error in terms of the path that the model gave.
func (at location) explain(err error) error {
	if err == nil {
		return nil
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w; paths start at the working folder, which shell can list", at.given, err)
	}
	return fmt.Errorf("%s: %w", at.given, err)
}
