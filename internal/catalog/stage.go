package catalog

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

const maxFiles = 500

// stage has plain copies of some of a clone's files, for the ordinary loader to read.
type stage struct {
	clone *clone
	dir   string
	offer *Offer
	files map[string][]byte
}

func (s *stage) onDisk(file string) string { return filepath.Join(s.dir, filepath.FromSlash(file)) }

func (s *stage) inRepository(file string) string {
	return filepath.ToSlash(strings.TrimPrefix(file, s.dir+string(filepath.Separator)))
}

// copy stages the files of one kind that are directly in a folder, and returns their paths.
func (s *stage) copy(ctx context.Context, dir, kind string) (paths []string, err error) {
	listed, err := s.clone.list(ctx, dir)
	if err != nil {
		return nil, err
	}
	var wanted []blob
	for _, b := range listed {
		name := path.Base(b.path)
		switch {
		case !s.isOfKind(b.path, kind) || name[0] == '.':
		case !b.regular:
			s.skip(b, "is a link or a submodule")
		case b.path != path.Join(dir, name) || !copyName().MatchString(kind+name):
			s.skip(b, "has more than letters, digits, _ and - in its name")
		case b.size > yamlfile.MaxSize:
			s.skip(b, "is over 1 MiB")
		default:
			wanted, paths = append(wanted, b), append(paths, b.path)
		}
		if len(wanted)+len(s.offer.Skipped) > maxFiles {
			return nil, fmt.Errorf("%s has over %d files. Name a folder that has fewer", dir, maxFiles)
		}
	}
	if len(wanted) == 0 {
		return nil, nil
	}
	return paths, s.write(ctx, dir, wanted)
}

func (s *stage) isOfKind(file, kind string) bool {
	switch kind {
	case agentsKind:
		return path.Ext(file) == ".md"
	case casesKind:
		_, tested := s.files[path.Join(path.Dir(path.Dir(file)), path.Base(file))]
		return tested && isYAML(file)
	}
	return isYAML(file)
}

func (s *stage) skip(b blob, why string) {
	if note := yamlfile.Quote(b.path) + " is left out, since it " + why; !slices.Contains(s.offer.Skipped, note) {
		s.offer.Skipped = append(s.offer.Skipped, note)
	}
}

func (s *stage) write(ctx context.Context, dir string, blobs []blob) error {
	files, err := s.clone.read(ctx, blobs)
	if err != nil {
		return err
	}
	err = os.MkdirAll(s.onDisk(dir), 0o700)
	for file, content := range files {
		if _, staged := s.files[file]; !staged && err == nil {
			s.files[file], err = content, createFile(s.onDisk(file), content)
		}
	}
	return err
}

// createFile fails where the file system takes two of the repository's names for one.
func createFile(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
