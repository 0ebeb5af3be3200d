package web

import (
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strings"

	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/render"
)

const (
	maxFiles  = 1000
	patchPage = 200
)

var errNoCheckpoints = errors.New("this run's checkpoints are not here: they were pruned, or stayed in another clone. Its report lists the changed files")

// checkpointsOf returns where some trees can be read, if they are those of the run that the path names.
func (s *Server) checkpointsOf(r *http.Request, trees ...string) (*checkpoint.Repo, error) {
	err := s.folds.read(r.PathValue("run"), func(h *history) error {
		for _, tree := range trees {
			if tree == "" || !h.trees[tree] {
				return refuse(http.StatusNotFound, "%q is no checkpoint of this run", tree)
			}
		}
		return nil
	})
	return s.project.Checkpoints(), err
}

// explainLoss puts git's error in plain words, if a tree is missing.
func explainLoss(r *http.Request, repo *checkpoint.Repo, err error, trees ...string) error {
	for _, tree := range trees {
		if !repo.Has(r.Context(), tree) {
			return refusal{http.StatusGone, errNoCheckpoints}
		}
	}
	return err
}

// fileName is a path as the page shows it, and as it asks for it: JSON cannot carry one that is not UTF-8.
type fileName struct {
	Shown string `json:"path"`
	Query string `json:"query"`
}

func nameOf(path string) fileName { return fileName{render.Legible(path), url.QueryEscape(path)} }

type change struct {
	Status string `json:"status"`
	fileName
}

func (s *Server) listChanges(r *http.Request) (any, error) {
	from, to := r.FormValue("from"), r.FormValue("to")
	repo, err := s.checkpointsOf(r, from, to)
	if err != nil {
		return nil, err
	}
	all, err := repo.Changes(r.Context(), from, to)
	if err != nil {
		return nil, explainLoss(r, repo, err, from, to)
	}
	files := make([]change, min(len(all), maxFiles))
	for i := range files {
		files[i] = change{all[i].Status, nameOf(all[i].Path)}
	}
	return map[string]any{"files": files, "more": len(all) - len(files)}, nil
}

func (s *Server) readPatch(r *http.Request) (any, error) {
	from, to, path := r.FormValue("from"), r.FormValue("to"), r.FormValue("path")
	if !fs.ValidPath(strings.ToValidUTF8(path, "_")) || path == "." {
		return nil, refuse(http.StatusBadRequest, "%q is no file of the project", path)
	}
	repo, err := s.checkpointsOf(r, from, to)
	if err != nil {
		return nil, err
	}
	var page render.Patch
	err = repo.ReadPatch(r.Context(), from, to, path, func(patch io.Reader) (err error) {
		page, err = render.ReadPatch(patch, path, number(r.FormValue("skip")), patchPage)
		return err
	})
	if err != nil {
		return nil, explainLoss(r, repo, err, from, to)
	}
	return page, nil
}
