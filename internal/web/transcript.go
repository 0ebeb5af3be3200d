package web

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/render"
	"github.com/ralphflow/ralphflow/internal/words"
)

const (
	transcriptPage = 200
	maxLine        = 16 << 10
)

// talks knows which conversations each attempt has, as far as it has read the log.
type talks struct {
	log         *artifacts.Reader
	transcripts *driver.Transcripts
}

func (h *history) transcript(project *driver.Project, attempt int) ([]driver.Entry, error) {
	if run := h.state.Start.Run; h.talks == nil {
		transcripts, err := project.Transcripts(run)
		if err != nil {
			return nil, err
		}
		h.talks = &talks{project.Runs.Reader(run), transcripts}
	}
	for event, err := range h.talks.log.Events() {
		if err != nil {
			return nil, err
		}
		h.talks.transcripts.Note(event, h.talks.log.State())
	}
	return h.talks.transcripts.Reread(attempt)
}

// said is an entry of a transcript. Its Key stays the same as the conversations grow.
type said struct {
	driver.Entry
	Key      string      `json:"key"`
	Markdown render.HTML `json:"markdown,omitempty"`
}

func (s *Server) readTranscript(r *http.Request) (any, error) {
	project, err := s.projectOf(r)
	if err != nil {
		return nil, err
	}
	var entries []driver.Entry
	err = s.folds.read(r.PathValue("run"), func(h *history) (err error) {
		entries, err = h.transcript(project, number(r.PathValue("attempt")))
		return err
	})
	if err != nil {
		return nil, err
	}
	earlier := max(len(entries)-cmp.Or(number(r.FormValue("limit")), transcriptPage), 0)
	lines, counts := []said{}, map[string]int{}
	for i, entry := range entries {
		talk := fmt.Sprint(entry.Who, entry.Round, "-", entry.Voter)
		if counts[talk]++; i < earlier {
			continue
		}
		entry.Text, entry.Arguments = clip.Middle(words.Printable(entry.Text), maxLine), clip.Middle(entry.Arguments, maxLine)
		line := said{Entry: entry, Key: fmt.Sprint(talk, "-", counts[talk])}
		if entry.Kind == agent.LineMessage {
			line.Markdown, line.Text = render.Reply(entry.Text), ""
		}
		lines = append(lines, line)
	}
	return map[string]any{"lines": lines, "earlier": earlier}, nil
}
