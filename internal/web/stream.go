package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/ralphflow/ralphflow/engine"
)

const (
	// burst is how long changes are gathered before the page hears of them again.
	burst    = 100 * time.Millisecond
	listPoll = 500 * time.Millisecond
)

// eventStream writes server-sent events, and leaves out one that would repeat the last.
type eventStream struct {
	w    http.ResponseWriter
	last []byte
}

func (s *eventStream) send(id int, value any) error {
	data, err := json.Marshal(value)
	if err != nil || bytes.Equal(data, s.last) {
		return err
	}
	s.last = data
	s.w.Header().Set("Content-Type", "text/event-stream")
	if _, err := fmt.Fprintf(s.w, "id: %d\ndata: %s\n\n", id, data); err != nil {
		return err
	}
	return http.NewResponseController(s.w).Flush()
}

// fail can only end a stream that has begun. The page then asks again, and is told.
func (s *eventStream) fail(err error) {
	if s.last == nil {
		writeError(s.w, err)
	}
}

func (s *Server) streamRuns(w http.ResponseWriter, r *http.Request) {
	for stream := (eventStream{w: w}); ; {
		found, err := s.folds.list(r.FormValue("words"), cmp.Or(number(r.FormValue("limit")), listPage))
		if err == nil {
			err = stream.send(0, found)
		}
		if err != nil {
			stream.fail(err)
			return
		}
		select {
		case <-r.Context().Done():
			return
		case <-time.After(listPoll):
		}
	}
}

// update is what the stream of a run sends. Its id is the Seq of the last event that it covers.
type update struct {
	Run      overview     `json:"run"`
	Timeline timelinePart `json:"timeline"`
}

func (s *Server) streamRun(w http.ResponseWriter, r *http.Request) {
	stream := &eventStream{w: w}
	stream.fail(s.followRun(r, stream))
}

func (s *Server) followRun(r *http.Request, stream *eventStream) error {
	run, seen := r.PathValue("run"), number(r.Header.Get("Last-Event-ID"))
	there, err := s.projectOf(r)
	if err != nil {
		return err
	}
	changed, stop, err := s.project.Watch(run)
	if err != nil {
		return err
	}
	defer stop()
	var shown *history
	var next update
	for {
		err := s.folds.read(run, func(h *history) error {
			if shown != nil && shown != h {
				seen = 0
			}
			if shown != h || seen != h.state.Seq || next.Run.Status != h.state.Status {
				next = update{h.overview(there), h.changedAfter(seen)}
			}
			if shown, seen = h, h.state.Seq; h.state.Status == engine.Running {
				next.Run.Activity = s.project.ActivitySince(run, h.movedOn)
			}
			return nil
		})
		if err == nil {
			err = stream.send(seen, next)
		}
		if err != nil {
			return err
		}
		time.Sleep(burst)
		select {
		case <-r.Context().Done():
			return nil
		case <-changed:
		}
	}
}
