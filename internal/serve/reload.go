package serve

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// pollInterval covers what no watch reports: a folder that is not there yet,
	// the target of a link, a network drive, a system that has run out of watches.
	pollInterval = time.Second
	// settleTime is how long files must stay the same, since saving takes an editor several steps.
	settleTime = 100 * time.Millisecond
)

// follow reloads the configuration whenever it changes, until ctx is done.
func (s *Server) follow(ctx context.Context) {
	watch := watchFolders(s.source.files())
	defer watch.close()
	tried := s.setup.Load().contents
	for seen, pause := tried, settleTime; watch.wait(ctx, pause); {
		before := seen
		seen, pause = s.source.contents(), pollInterval
		if seen != before {
			pause = settleTime
		} else if seen != tried {
			tried = seen
			s.reload()
		}
	}
}

func (s *Server) reload() {
	setup, err := s.source.Load()
	if err == nil {
		err = setup.newlyUnusable(s.setup.Load())
	}
	if err != nil {
		s.Logger.Error("kept the last good configuration", "error", err)
		return
	}
	s.setup.Store(setup)
	s.models.Swap(setup.Bridge)
	s.ruflo.Update(setup.rufloSettings())
	s.Logger.Info("reloaded the configuration")
	s.warnOf(setup)
}

func (s *Server) warnOf(setup *Setup) {
	for _, warning := range setup.Warnings {
		s.Logger.Warn("some requests will fail", "error", warning)
	}
}

// folderWatch watches the folders of files, which outlast a save by renaming.
type folderWatch struct {
	files []string
	// notify is nil where the system gives no watches.
	notify *fsnotify.Watcher
}

func watchFolders(files []string) folderWatch {
	notify, _ := fsnotify.NewWatcher()
	w := folderWatch{notify: notify}
	for _, file := range files {
		w.files = append(w.files, filepath.Clean(file))
	}
	return w
}

// wait ends after a pause, which a change to a file cuts to settleTime. It
// reports false once ctx is done.
func (w folderWatch) wait(ctx context.Context, pause time.Duration) bool {
	var events <-chan fsnotify.Event
	var errs <-chan error
	if w.notify != nil {
		events, errs = w.notify.Events, w.notify.Errors
		for _, file := range w.files {
			_ = w.notify.Add(filepath.Dir(file)) // A folder that is missing is tried again next time.
		}
	}
	timer := time.NewTimer(pause)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return false
		case <-timer.C:
			return true
		case <-errs:
		case event := <-events:
			if slices.Contains(w.files, filepath.Clean(event.Name)) && !event.Has(fsnotify.Chmod) {
				timer.Reset(settleTime)
			}
		}
	}
}

func (w folderWatch) close() {
	if w.notify != nil {
		_ = w.notify.Close()
	}
}
