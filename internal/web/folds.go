package web

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/driver"
)

// maxFolds is how many runs' histories are kept in memory.
const maxFolds = 16

// folds keeps what has been read of the logs, so that each event is read once.
type folds struct {
	project *driver.Project
	recent  *lru.Cache[string, *fold]
	// rows has a knownRow for each run that has been listed.
	rows sync.Map
}

type fold struct {
	mu      sync.Mutex
	log     os.FileInfo
	reader  *artifacts.Reader
	history *history
}

func newFolds(project *driver.Project) *folds {
	recent, _ := lru.New[string, *fold](maxFolds) // The size is positive.
	return &folds{project: project, recent: recent}
}

func (f *folds) statLog(run string) (os.FileInfo, error) {
	if filepath.IsLocal(run) && filepath.Base(run) == run {
		if info, err := os.Stat(filepath.Join(f.project.Runs.Dir(run), "events.jsonl")); err == nil && info.Mode().IsRegular() {
			return info, nil
		}
	}
	return nil, fmt.Errorf("%w in this project: %s", artifacts.ErrNoRun, run)
}

// read brings a run's history up to date and lends it to use, which must keep nothing that later events change.
func (f *folds) read(run string, use func(*history) error) error {
	if _, err := f.statLog(run); err != nil {
		return err
	}
	known, found := f.recent.Get(run)
	if !found {
		fresh := &fold{}
		if known, found, _ = f.recent.PeekOrAdd(run, fresh); !found {
			known = fresh
		}
	}
	return f.readWith(known, run, use)
}

func (f *folds) readWith(known *fold, run string, use func(*history) error) error {
	known.mu.Lock()
	defer known.mu.Unlock()
	// Asking on both sides of the read keeps a run that is just starting or ending from being taken for a dead one.
	live := f.project.Live(run)
	log, err := f.statLog(run)
	if err != nil {
		return err
	}
	grown := known.log != nil && os.SameFile(known.log, log) && log.Size() >= known.log.Size()
	if !grown || known.catchUp() != nil {
		// The log is new here, or has been replaced, as by git or by adopting the run.
		known.log, known.reader, known.history = nil, f.project.Runs.Reader(run), newHistory()
		if err := known.catchUp(); err != nil {
			return err
		}
	}
	known.log = log
	h := known.history
	if h.state = known.reader.State(); h.state.Status == engine.Running && !h.state.Start.Cluster && !live && !f.project.Live(run) {
		h.state.Status = engine.Interrupted
	}
	return use(h)
}

func (f *fold) catchUp() error {
	for event, err := range f.reader.Events() {
		if err != nil {
			return err
		}
		f.history.add(event, f.reader.State())
	}
	if f.reader.State().Status == "" {
		return errors.New("the run's log is empty")
	}
	return nil
}

// ofRun makes an endpoint of a function of the run that the path names.
func (s *Server) ofRun(view func(*history, *http.Request) (any, error)) endpoint {
	return func(r *http.Request) (value any, err error) {
		err = s.folds.read(r.PathValue("run"), func(h *history) (err error) {
			value, err = view(h, r)
			return err
		})
		return value, err
	}
}

// projectOf returns where the run that the path names works.
func (s *Server) projectOf(r *http.Request) (*driver.Project, error) {
	if _, err := s.folds.statLog(r.PathValue("run")); err != nil {
		return nil, err
	}
	return s.project.Of(r.Context(), r.PathValue("run"))
}
