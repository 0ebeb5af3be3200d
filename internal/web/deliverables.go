package web

import (
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/internal/render"
)

// deliverable is a regular file among a run's artifacts. A symlink is never one.
type deliverable struct {
	fileName
	Size int64 `json:"size"`
	// Version changes when the content may have.
	Version string `json:"version"`
	open    func(read func(io.Reader) error) error
}

// deliverables lists those of the checkpoint that the query names, or else those that are there now.
func (s *Server) deliverables(r *http.Request) ([]deliverable, error) {
	folder, tree := artifacts.DeliverablesDir(r.PathValue("run")), r.FormValue("tree")
	if tree == "" {
		project, err := s.projectOf(r)
		if err != nil {
			return nil, err
		}
		return deliverablesOnDisk(project.Root, folder)
	}
	repo, err := s.checkpointsOf(r, tree)
	if err != nil {
		return nil, err
	}
	files, err := repo.Files(r.Context(), tree, folder)
	if err != nil {
		return nil, explainLoss(r, repo, err, tree)
	}
	all := make([]deliverable, len(files))
	for i, file := range files {
		open := func(read func(io.Reader) error) error { return repo.ReadFile(r.Context(), file, read) }
		all[i] = deliverable{nameOf(strings.TrimPrefix(file.Path, folder+"/")), file.Size, tree, open}
	}
	return all, nil
}

func deliverablesOnDisk(project, folder string) (all []deliverable, err error) {
	root, err := os.OpenRoot(project)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Lstat(folder); errors.Is(err, fs.ErrNotExist) || err == nil && !info.IsDir() {
		return nil, nil
	}
	err = fs.WalkDir(root.FS(), folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		if info, err := entry.Info(); err == nil { // The run may have removed it.
			open := func(read func(io.Reader) error) error {
				file, err := os.OpenInRoot(project, path)
				if err != nil {
					return err
				}
				defer file.Close()
				return read(file)
			}
			all = append(all, deliverable{nameOf(strings.TrimPrefix(path, folder+"/")), info.Size(), info.ModTime().String(), open})
		}
		return nil
	})
	return all, err
}

func (s *Server) listArtifacts(r *http.Request) (any, error) {
	all, err := s.deliverables(r)
	shown := append([]deliverable{}, all[:min(len(all), maxFiles)]...)
	return map[string]any{"files": shown, "more": len(all) - len(shown)}, err
}

func (s *Server) readArtifact(r *http.Request) (any, error) {
	all, err := s.deliverables(r)
	if err != nil {
		return nil, err
	}
	wanted := nameOf(r.FormValue("path"))
	i := slices.IndexFunc(all, func(d deliverable) bool { return d.fileName == wanted })
	if i < 0 {
		return nil, refuse(http.StatusNotFound, "this run has no artifact %q", r.FormValue("path"))
	}
	var document render.Document
	err = all[i].open(func(content io.Reader) (err error) {
		document, err = render.ReadDocument(content, wanted.Shown)
		return err
	})
	return document, err
}
