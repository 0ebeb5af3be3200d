package driver

import (
	"context"
	"os"
	"time"

	"github.com/fsnotify/fsnotify"
)

const pollInterval = time.Second

// watcher says when a folder may have changed. It also says so every second,
// because a process that dies changes no file, and watches can run out.
type watcher struct {
	signal chan struct{}
	stop   context.CancelFunc
}

func watch(dir string) (*watcher, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	w := &watcher{signal: make(chan struct{}, 1), stop: stop}
	notify, err := fsnotify.NewWatcher()
	if err != nil {
		go w.relay(ctx, nil, nil)
		return w, nil
	}
	_ = notify.Add(dir)
	go func() {
		defer notify.Close()
		w.relay(ctx, notify.Events, notify.Errors)
	}()
	return w, nil
}

func (w *watcher) relay(ctx context.Context, events <-chan fsnotify.Event, errs <-chan error) {
	tick := time.NewTicker(pollInterval)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-events:
		case <-errs:
		case <-tick.C:
		}
		select {
		case w.signal <- struct{}{}:
		default:
		}
	}
}

func (w *watcher) changed() <-chan struct{} { return w.signal }

func (w *watcher) Close() { w.stop() }
