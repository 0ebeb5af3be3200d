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
	api.HandleFunc("GET /api/runs", s.streamRuns)
	api.HandleFunc("GET /api/runs/{run}", s.streamRun)
	api.Handle("GET /api/runs/{run}/timeline", s.ofRun(earlierEntries))
	api.Handle("GET /api/runs/{run}/graph", s.ofRun(layOutRun))
	api.Handle("GET /api/runs/{run}/attempts/{attempt}", endpoint(s.describeAttempt))
	api.Handle("GET /api/runs/{run}/attempts/{attempt}/transcript", endpoint(s.readTranscript))
	api.Handle("GET /api/runs/{run}/changes", endpoint(s.listChanges))
	api.Handle("GET /api/runs/{run}/patch", endpoint(s.readPatch))
	api.Handle("GET /api/runs/{run}/artifacts", endpoint(s.listArtifacts))
	api.Handle("GET /api/runs/{run}/artifact", endpoint(s.readArtifact))
	api.Handle("GET /api/choices", endpoint(s.listChoices))
	api.Handle("POST /api/runs", endpoint(s.start))
	api.Handle("POST /api/runs/{run}/continue", endpoint(s.answer))
	api.Handle("POST /api/runs/{run}/commands/{command}", endpoint(s.command))
	api.Handle("GET /api/usage", endpoint(s.reportUsage))
	api.Handle("GET /api/memory", endpoint(s.listNotes))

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
