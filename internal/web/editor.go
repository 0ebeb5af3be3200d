package web

import (
	"errors"
	"net/http"

	"github.com/ralphflow/ralphflow/internal/draft"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/yamledit"
)

// maxEdits is more than any one act on the page needs.
const maxEdits = 8

// editor holds no drafts: the page has the text, and sends it with each request.
type editor struct{ draft.Shelf }

func routeEditor(api *http.ServeMux, project *driver.Project) {
	e := &editor{draft.Shelf{Project: project}}
	api.Handle("GET /api/editor", endpoint(func(*http.Request) (any, error) { return e.List() }))
	api.Handle("GET /api/editor/{name}", endpoint(func(r *http.Request) (any, error) { return e.Open(r.PathValue("name")) }))
	api.Handle("POST /api/editor/review", endpoint(e.review))
	api.Handle("POST /api/editor/save", endpoint(e.save))
}

// review makes all the edits to a text, or none, and says what the result is.
func (e *editor) review(r *http.Request) (any, error) {
	body, err := readBody[struct {
		Name  string          `json:"name"`
		Text  string          `json:"text"`
		Edits []yamledit.Edit `json:"edits"`
	}](r)
	if err != nil {
		return nil, err
	}
	if len(body.Edits) > maxEdits {
		return nil, refuse(http.StatusBadRequest, "send at most %d edits at once", maxEdits)
	}
	for _, edit := range body.Edits {
		if body.Text, err = yamledit.Apply(body.Text, edit); err != nil {
			return nil, refusal{http.StatusUnprocessableEntity, err}
		}
	}
	return e.Review(body.Name, body.Text)
}

// save replaces the version that is named, or with none makes a new file.
func (e *editor) save(r *http.Request) (any, error) {
	body, err := readBody[struct {
		Name    string `json:"name"`
		Version string `json:"version"`
		Text    string `json:"text"`
	}](r)
	if err != nil {
		return nil, err
	}
	var file draft.File
	if body.Version == "" {
		file, err = e.Create(body.Name, body.Text)
	} else {
		file, err = e.Save(body.Name, body.Version, body.Text)
	}
	if errors.Is(err, draft.ErrChanged) || errors.Is(err, draft.ErrExists) {
		return nil, refusal{http.StatusConflict, err}
	}
	return file, err
}
