package agent

import (
	"fmt"

	"github.com/ralphflow/ralphflow/internal/transcript"
	"github.com/ralphflow/ralphflow/llm"
)

// Recorded is what has been read of a transcript, for a replay.
type Recorded struct {
	Path    string
	Replies []*llm.Response
	Results []RecordedResult
	// Notes are filed under the number of prompts and replies that came before them, of which Said is the total.
	Notes map[int][]Note
	Said  int

	read int64
}

// RecordedResult is what a tool gave.
type RecordedResult struct {
	Call llm.Item
	Text string
	// Unknown is set for a call that was interrupted.
	Unknown bool
}

// Read takes in the whole lines that are new. A transcript that does not exist has none.
func (r *Recorded) Read() error {
	for line, err := range transcript.Lines(r.Path, r.read) {
		if err != nil {
			return err
		}
		e, err := parseEntry(line)
		if err != nil {
			return fmt.Errorf("read transcript %s: %w", r.Path, err)
		}
		r.take(e)
		r.read += int64(len(line))
	}
	return nil
}

func (r *Recorded) take(e entry) {
	switch {
	case e.Prompt != nil:
		r.Said++
	case e.Reply != nil:
		r.Replies, r.Said = append(r.Replies, e.Reply), r.Said+1
	case e.Note != nil:
		if r.Notes == nil {
			r.Notes = map[int][]Note{}
		}
		r.Notes[r.Said] = append(r.Notes[r.Said], *e.Note)
	case e.Result != nil && len(r.Replies) > 0:
		result := RecordedResult{Text: e.Result.Text, Unknown: e.Result.Text == outcomeUnknown}
		for _, item := range r.Replies[len(r.Replies)-1].Output {
			if item.Type == llm.FunctionCall && item.CallID == e.Result.CallID {
				result.Call = item
			}
		}
		r.Results = append(r.Results, result)
	}
}
