package driver

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/phase"
	"github.com/ralphflow/ralphflow/internal/runner"
	"github.com/ralphflow/ralphflow/workflow"
)

// Entry is one line of an attempt's conversations. It holds no key, and is otherwise as it was written.
type Entry struct {
	Attempt int    `json:"attempt"`
	Step    string `json:"step"`
	Item    string `json:"item,omitempty"`
	// Who is "agent" for DO's conversation, and "verifier" for that of Voter, from 0, in Round.
	Who    string `json:"who"`
	Voter  int    `json:"voter"`
	Round  int    `json:"round"`
	Runner string `json:"runner"`
	agent.Line
}

// Transcripts reads a run's conversations alongside its events, each entry once.
type Transcripts struct {
	home    string
	redact  func(string) string
	runners []string
	// talks has each attempt's, in the order in which they began.
	talks   map[int][]talk
	readers map[string]*runner.TranscriptReader
}

// talk is a conversation, and what its entries have in common.
type talk struct {
	name  string
	whose Entry
}

// Transcripts begins at the start of a run.
func (p *Project) Transcripts(run string) (*Transcripts, error) {
	setup, err := p.Setup()
	if err != nil {
		return nil, err
	}
	return &Transcripts{
		home: p.home(run), redact: newSecrets(p.env, setup, p.Root).redact,
		talks: map[int][]talk{}, readers: map[string]*runner.TranscriptReader{},
	}, nil
}

// Note learns of conversations from an event and the state after it.
func (t *Transcripts) Note(e engine.Event, state engine.State) {
	if e.Settings != nil {
		for _, worker := range engine.Workers(state.Start.Definition, state.Settings) {
			if !slices.Contains(t.runners, worker.Runner) {
				t.runners = append(t.runners, worker.Runner)
			}
		}
	}
	thread, live := state.In(e.Branch)
	a := thread.Attempt
	if !live || a.ID != e.Attempt || a.Conversation == 0 {
		return
	}
	add := func(name, who string, round, voter int) {
		if !slices.ContainsFunc(t.talks[a.ID], func(known talk) bool { return known.name == name }) {
			whose := Entry{Attempt: a.ID, Step: a.Step, Item: e.Item, Who: who, Round: round, Voter: voter}
			t.talks[a.ID] = append(t.talks[a.ID], talk{name, whose})
		}
	}
	add(phase.DoTranscript(a.Conversation), "agent", 0, 0)
	for voter := range a.Votes {
		add(phase.VoteTranscript(a.ID, a.Round, voter, false), "verifier", a.Round, voter)
		add(phase.VoteTranscript(a.ID, a.Round, voter, true), "verifier", a.Round, voter)
	}
}

// Attempts lists those that have been noted.
func (t *Transcripts) Attempts() []int { return slices.Sorted(maps.Keys(t.talks)) }

// Read returns what is new in an attempt's conversations.
func (t *Transcripts) Read(attempt int) ([]Entry, error) {
	entries := []Entry{}
	for _, talk := range t.talks[attempt] {
		for _, name := range t.runners {
			lines, err := t.reader(talk.name, name).Read(func(key string) int {
				return cmp.Compare(cmp.Or(phase.AttemptOf(key), attempt), attempt)
			})
			if err != nil {
				return nil, err
			}
			for _, line := range lines {
				line.Text, line.Tool, line.Arguments = t.redact(line.Text), t.redact(line.Tool), t.redact(line.Arguments)
				entry := talk.whose
				entry.Runner, entry.Line = name, line
				entries = append(entries, entry)
			}
		}
	}
	return entries, nil
}

func (t *Transcripts) reader(talk, runnerName string) *runner.TranscriptReader {
	path := phase.TranscriptFile(t.home, talk, runnerName)
	if t.readers[path] == nil {
		t.readers[path] = &runner.TranscriptReader{Path: path, Builtin: runnerName == workflow.BuiltinRunner}
	}
	return t.readers[path]
}

// Reread returns all of an attempt's conversations, whatever has been read before.
func (t *Transcripts) Reread(attempt int) ([]Entry, error) {
	clear(t.readers)
	return t.Read(attempt)
}
