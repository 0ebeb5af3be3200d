package runner

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/proc"
)

const (
	// maxLine bounds the memory that an event takes. A longer one is read and dropped.
	maxLine = 128 << 20
	// keptBytes is how much of a message or a tool's result the transcript has.
	keptBytes  = 16 << 10
	maxDenials = 5
)

// decoder turns one run's output into calls of the turn's methods in this file.
type decoder interface {
	// event takes a line that starts as a JSON object does.
	event(t *turn, line []byte)
	exited(t *turn, result proc.Result)
}

// lineSplitter hands over each line that is written to it.
type lineSplitter struct {
	lines   chan []byte
	partial []byte
	tooLong bool
}

func (s *lineSplitter) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if s.tooLong = s.tooLong || len(s.partial)+len(piece) > maxLine; s.tooLong {
			s.partial = nil
		} else {
			s.partial = append(s.partial, piece...)
		}
		if piece[len(piece)-1] == '\n' {
			s.flush()
		}
	}
	return len(p), nil
}

func (s *lineSplitter) flush() {
	if line := bytes.TrimSpace(s.partial); len(line) > 0 {
		s.lines <- line
	}
	s.partial, s.tooLong = nil, false
}

func (t *turn) decode(line []byte) {
	if line[0] == '{' {
		t.decoder.event(t, line)
	} else {
		t.stray = clip.Tail(t.stray+"\n"+t.redact(string(line)), keptBytes)
	}
}

// parse reads what it can: a field of an unexpected type is left empty.
func parse(line []byte, event any) bool {
	err := json.Unmarshal(line, event)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || mistyped
}

// sessionID is what may be passed to a program as an argument.
var sessionID = lazy.Regexp(`^\w[\w.-]{0,127}$`)

func (t *turn) inSession(id string) {
	if id != t.session.ID && sessionID().MatchString(id) {
		t.check(t.write(entry{Session: &session{ID: id, Bridged: t.bridge != nil}}))
	}
}

// progress notes that the agent is at work, so whatever it said before was not its last word.
func (t *turn) progress() {
	t.alive, t.answered, t.lastLife, t.reply, t.failure = true, true, time.Now(), nil, nil
}

func (t *turn) said(text string) {
	t.progress()
	t.note(&entry{Said: text})
	t.report(agent.Thinking, "")
}

func (t *turn) called(tool, subject string) {
	t.progress()
	text := strings.TrimSuffix(tool+": "+strings.TrimPrefix(subject, t.task.Root+"/"), ": ")
	t.note(&entry{Tool: text})
	t.report(agent.Tool, text)
}

func (t *turn) returned(output string) {
	t.progress()
	t.note(&entry{Result: output})
	t.report(agent.Thinking, "")
}

func (t *turn) note(e *entry) {
	for _, text := range []*string{&e.Said, &e.Tool, &e.Result} {
		*text = clip.Middle(t.redact(*text), keptBytes)
	}
	if *e != (entry{}) {
		t.check(t.write(*e))
	}
}

// retrying reports a request that the program will make again by itself.
func (t *turn) retrying(why string) {
	if t.bridge == nil {
		t.report(agent.Waiting, t.Name+": "+why)
	}
}

// denied tells the user of a call that the program had no permission for, which it keeps quiet about.
func (t *turn) denied(tool, subject string) {
	what := clip.Line(t.redact(strings.TrimSuffix(tool+": "+subject, ": ")), lineBytes)
	if len(t.denials) == maxDenials || slices.Contains(t.denials, what) {
		return
	}
	t.denials = append(t.denials, what)
	advice := t.program.toAllow
	if t.task.Deny.Check(subject) != nil && strings.EqualFold(tool, "bash") {
		advice = "It is on policy.deny_commands."
	}
	t.check(t.task.OnNotice(fmt.Sprintf("%s was denied permission for `%s`. %s", t.Name, what, advice)))
}

func (t *turn) replied(text string, stop agent.Stop) {
	t.reply, t.failure = &agent.Reply{Text: text, Stop: stop}, nil
}

// spend counts what the program says that it used, unless the bridge has counted it.
// The total, if there is one, is that of the whole session, and includes used.
func (t *turn) spend(calls int, used tally, total *tally) {
	if t.bridge != nil {
		return
	}
	next := meter{Total: t.meter.Total, Since: t.meter.Since.plus(used)}
	if total != nil {
		used, next = used.plus(next.read(*total)), meter{Total: *total}
	}
	if calls == 0 && used == (tally{}) {
		return
	}
	usage := used.usage()
	if usage.Calls = calls; t.program.priced {
		usage.CostUSD = &used.Cost
	}
	t.check(t.write(entry{Meter: &next}))
	t.check(t.task.OnUsage(Call{Usage: usage}))
}

func (t *turn) report(kind agent.ActivityKind, text string) {
	t.task.OnActivity(agent.Activity{Kind: kind, Text: clip.Line(t.redact(text), lineBytes)})
}

// toolInput has the arguments that say what a call is about, in any of the programs.
type toolInput struct {
	Command, Pattern, URL, Query, Description, FilePath string
	Path                                                string `json:"file_path"`
}

func (in toolInput) subject() string {
	return cmp.Or(in.Command, in.Path, in.FilePath, in.Pattern, in.URL, in.Query, in.Description)
}
