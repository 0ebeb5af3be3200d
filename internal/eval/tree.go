package eval

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"

	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/protect"
	"github.com/ralphflow/ralphflow/internal/toolchain"
)

// maxTree is the size of the largest folder of a task.
const maxTree = 32 << 20

// tree is files by their slash-separated paths.
type tree map[string]file

type file struct {
	Data       []byte
	Executable bool
}

// readTree takes a missing folder for an empty one.
func readTree(dir string) (tree, error) {
	files, size := tree{}, int64(0)
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return files, nil
	}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir() || entry.Name() == ".git" || protect.IsCache(name):
			return nil
		case !entry.Type().IsRegular():
			return fmt.Errorf("%s is not a plain file, and a link could lead an agent to the hidden tests. Put a copy there", name)
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if size += info.Size(); size > maxTree {
			return fmt.Errorf("it holds over %d MiB. Leave out what the task does not need", maxTree>>20)
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = file{data, info.Mode()&0o100 != 0}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	return files, nil
}

func (t tree) write(dir string) error {
	for name, f := range t {
		mode, target := fs.FileMode(0o666), filepath.Join(dir, name)
		if f.Executable {
			mode = 0o777
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o777), os.WriteFile(target, f.Data, mode)); err != nil {
			return err
		}
	}
	return os.MkdirAll(dir, 0o777)
}

// assemble makes what is graded: the work, with the task's own tests and
// test-runner config in place of the agent's, and the hidden tests. Those are
// written first and never replaced, so no link in the work can redirect them.
func (t Task) assemble(work, into string) error {
	frozen := protect.Rules{Tests: true, TestGlobs: toolchain.TestGlobs}
	// The command tells which modules could stand in for the test runner.
	watched := frozen
	watched.Command, watched.Before = t.Grade, func(name string) []byte { return t.Start[name].Data }
	tests := tree{}
	for name, f := range t.Start {
		if frozen.Covers(name) {
			tests[name] = f
		}
	}
	maps.Copy(tests, t.Hidden)
	if err := tests.write(into); err != nil {
		return err
	}
	return fs.WalkDir(os.DirFS(work), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		from, to := filepath.Join(work, name), filepath.Join(into, name)
		there, absent := os.Lstat(to)
		private := path.Base(name) == ".git" || name == checkpoint.Folder
		switch {
		case entry.IsDir() && (private || absent == nil && !there.IsDir()):
			return fs.SkipDir
		case entry.IsDir() || private || absent == nil || frozen.Covers(name) || protect.IsCache(name):
			return nil
		case watched.Watches(name):
			return t.copyMended(watched, name, work, into)
		}
		return copyEntry(from, to)
	})
}

// copyMended copies a file with the parts that configure the tests as they were at the start.
func (t Task) copyMended(rules protect.Rules, name, work, into string) error {
	from := filepath.Join(work, name)
	var after []byte
	if info, err := os.Stat(from); err == nil && info.Mode().IsRegular() && info.Size() <= maxTree {
		if after, err = os.ReadFile(from); err != nil {
			return err
		}
	}
	mended, violation := rules.Mend(name, t.Start[name].Data, after)
	switch {
	case violation == "" && after != nil:
		return copyEntry(from, filepath.Join(into, name))
	case violation == "" || mended == nil:
		return nil
	}
	return tree{name: {mended, t.Start[name].Executable}}.write(into)
}

// copyEntry copies a file or a symlink, and leaves out pipes and the like.
func copyEntry(from, to string) error {
	info, err := os.Lstat(from)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o777)); err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(from)
		return errors.Join(err, os.Symlink(target, to))
	} else if !info.Mode().IsRegular() {
		return nil
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return errors.Join(err, copied.Close())
}
