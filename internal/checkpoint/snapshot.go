package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Snapshot saves the project's files and returns the id of their tree. Where
// nothing has changed, that costs one git process. The files in also
// are saved even if git ignores them.
func (s *Store) Snapshot(ctx context.Context, also ...string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.snapshot(ctx, also...)
}

func (s *Store) snapshot(ctx context.Context, also ...string) (string, error) {
	changed, err := s.listFiles(ctx, "--modified")
	if err != nil {
		return "", err
	}
	artifacts, err := s.listArtifacts()
	if err != nil {
		return "", err
	}
	known := make(map[string]bool, len(artifacts))
	for _, file := range artifacts {
		known[file] = true
		if !s.knownArtifacts[file] {
			changed = append(changed, file)
		}
	}
	if len(changed)+len(also) == 0 && s.tree != "" {
		return s.tree, nil
	}
	last := s.tree
	s.tree, s.knownArtifacts = "", nil
	err = s.stage(ctx, changed)
	if err == nil && slices.ContainsFunc(changed, IsIgnoreFile) {
		err = s.forgetIgnored(ctx)
	}
	if err = errors.Join(err, s.stage(ctx, also)); err != nil {
		return "", err
	}
	tree, err := s.git(ctx, "write-tree")
	if err == nil && tree != last {
		err = s.keep(ctx, tree)
	}
	if err != nil {
		return "", err
	}
	s.tree, s.knownArtifacts = tree, known
	return tree, nil
}

func (s *Store) stage(ctx context.Context, paths []string) error {
	var present, gone []string
	realFolders := map[string]bool{}
	for _, file := range paths {
		if s.isFile(file, realFolders) {
			present = append(present, file)
		} else {
			gone = append(gone, file)
		}
	}
	if err := s.updateIndex(ctx, gone, "--force-remove"); err != nil {
		return err
	}
	return s.updateIndex(ctx, present, "--add", "--replace", "--remove")
}

// isFile reports whether git can store what is at file: a regular file or a
// symlink, and not one that lies beyond a symlink. realFolders may be nil.
func (s *Store) isFile(file string, realFolders map[string]bool) bool {
	full := filepath.Join(s.repo.Root, file)
	info, err := os.Lstat(full)
	if err != nil || (!info.Mode().IsRegular() && info.Mode()&fs.ModeSymlink == 0) {
		return false
	}
	folder := filepath.Dir(full)
	isReal, seen := realFolders[folder]
	if !seen {
		resolved, err := filepath.EvalSymlinks(folder)
		isReal = err == nil && resolved == folder
		if realFolders != nil {
			realFolders[folder] = isReal
		}
	}
	return isReal
}

// Files lists the project's files that git does not ignore, and the artifacts.
func (s *Store) Files(ctx context.Context) ([]string, error) {
	files, err := s.listFiles(ctx, "--cached")
	artifacts, artifactsErr := s.listArtifacts()
	files = append(files, artifacts...)
	slices.Sort(files)
	return slices.Compact(files), errors.Join(err, artifactsErr)
}

// listFiles returns the files that are new to the index, and those of its own
// that match the ls-files option.
func (s *Store) listFiles(ctx context.Context, option string) ([]string, error) {
	args := []string{"ls-files", "-z", option, "--others", "--exclude-standard"}
	for _, folder := range engineFolders {
		args = append(args, "--exclude=**/"+folder)
	}
	entries, err := s.list(ctx, args...)
	if err != nil {
		return nil, err
	}
	return s.openNested(ctx, "", entries)
}

// openNested replaces each repository among the entries of folder by its files.
// Once the index holds a file of one, git treats it as an ordinary folder.
func (s *Store) openNested(ctx context.Context, folder string, entries []string) ([]string, error) {
	files := make([]string, 0, len(entries))
	for _, entry := range entries {
		file := path.Join(folder, entry)
		if !strings.HasSuffix(entry, "/") && (folder == "" || !s.isRepository(file)) {
			if !isEngineFile(file) {
				files = append(files, file)
			}
			continue
		}
		cmd := s.repo.command(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
		cmd.Dir = filepath.Join(s.repo.Root, file)
		out, err := output(cmd)
		if err != nil {
			return nil, err
		}
		inner, err := s.openNested(ctx, file, records(out))
		if err != nil {
			return nil, err
		}
		files = append(files, inner...)
	}
	return files, nil
}

func (s *Store) isRepository(folder string) bool {
	_, err := os.Lstat(filepath.Join(s.repo.Root, folder, ".git"))
	return err == nil && !s.isFile(folder, nil)
}

// listArtifacts returns the files that belong to the tree even if git ignores them.
func (s *Store) listArtifacts() (files []string, err error) {
	if s.artifacts == "" {
		return nil, nil
	}
	for _, config := range ConfigFiles {
		if s.isFile(config, nil) {
			files = append(files, config)
		}
	}
	err = fs.WalkDir(os.DirFS(s.repo.Root), s.artifacts, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
			return nil
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case !entry.IsDir():
			files = append(files, file)
		}
		return nil
	})
	return files, err
}
