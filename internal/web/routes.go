package web

import (
	"embed"
	"io/fs"
	"net/http"
	"path/filepath"
)

//go:embed static
var static embed.FS

// Handler serves the page's files, which say nothing of the project, and behind the token all the rest.
func (s *Server) Handler() http.Handler {
	api := http.NewServeMux()
	api.Handle("GET /api/project", endpoint(s.describeProject))
	routeEditor(api, s.project)

	files, _ := fs.Sub(static, "static") // The name is a valid one.
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServerFS(files))
	mux.Handle("POST /ticket", endpoint(s.exchangeTicket))
	mux.Handle("/api/", s.withToken(api))
	return guard(mux)
}

func (s *Server) describeProject(*http.Request) (any, error) {
	return map[string]string{"name": filepath.Base(s.project.Root), "root": s.project.Root}, nil
}
