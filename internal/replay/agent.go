package replay

import (
	"context"
	"errors"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/runner"
	"github.com/ralphflow/ralphflow/internal/words"
	"github.com/ralphflow/ralphflow/llm"
)

// echo is the model of one conversation: it says what was said then.
type echo struct {
	*replayer
	name      string
	then, now agent.Recorded
	// compared is the number of results that have been found alike.
	compared int
}

// Open gives the built-in agent a recording for a model, and the notes that it was given for a person.
func (r *replayer) Open(ctx context.Context, task runner.Task) (runner.Conversation, error) {
	e := &echo{replayer: r, name: strings.TrimSuffix(filepath.Base(task.Transcript), ".jsonl")}
	e.then.Path, e.now.Path = r.project.TranscriptFile(r.start.Start.Run, e.name), task.Transcript
	if err := errors.Join(e.then.Read(), e.now.Read()); err != nil {
		return nil, err
	}
	task.Client, task.OutageWait, task.Notes = e, 0, e.notes
	return runner.Builtin{}.Open(ctx, task)
}

func (e *echo) notes() []agent.Note {
	if err := e.now.Read(); err != nil {
		e.fail(err)
	}
	return e.then.Notes[e.now.Said]
}

// Stream implements llm.Client.
func (e *echo) Stream(context.Context, *llm.Request) iter.Seq2[llm.Event, error] {
	return func(yield func(llm.Event, error) bool) {
		reply, err := e.reply()
		yield(llm.Event{Type: llm.Completed, Response: reply}, err)
	}
}

func (e *echo) reply() (*llm.Response, error) {
	if err := e.now.Read(); err != nil {
		return nil, err
	}
	for ; !e.OutcomesOnly && e.compared < min(len(e.then.Results), len(e.now.Results)); e.compared++ {
		if was, is := e.then.Results[e.compared], e.now.Results[e.compared]; !was.Unknown && !e.samePrint(was.Text, is.Text) {
			e.diverge(contrast("tool", "the result of "+clip.Line(was.Call.Name+" "+was.Call.Arguments, 200), was.Text, is.Text, e.samePrint))
			return nil, context.Canceled
		}
	}
	given := len(e.now.Replies)
	switch {
	case given < len(e.then.Replies):
	case e.unheard[e.name]:
		return nil, &llm.Error{Kind: llm.Unavailable, Message: "this verifier's provider could not be reached in the recorded run"}
	default:
		e.diverge(Divergence{
			Kind: "replies", What: "the length of conversation " + e.name,
			Recorded: words.Count(given, "turn") + ", and no more. A timeout may have ended it", Replayed: "The agent asks for another",
		})
		return nil, context.Canceled
	}
	e.mu.Lock()
	e.result.Calls++
	e.mu.Unlock()
	reply := *e.then.Replies[given]
	reply.Output = slices.Clone(reply.Output)
	for i, item := range reply.Output {
		reply.Output[i].Arguments = redirect(item.Arguments, e.rerun.Was, e.rerun.Is, e.rerun.Home)
	}
	return &reply, nil
}
