package memory

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
)

// entry is a line of the journal: what one attempt taught, or how the notes in its prompt fared.
type entry struct {
	V       int    `json:"v"`
	Run     string `json:"run"`
	Attempt int    `json:"attempt"`
	// Learned is the digest of a lesson's text.
	Learned string   `json:"learned,omitempty"`
	Shown   []string `json:"shown,omitempty"`
	Helped  bool     `json:"helped,omitempty"`
}

func (s Store) journal() string { return filepath.Join(s.Home, "journal.jsonl") }

// enter starts with a line break, which closes whatever a crash left half written.
func (x *index) enter(e entry) error {
	e.V = version
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(x.journal(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString("\n" + string(line) + "\n")
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return x.readJournal()
}

// readJournal takes in the lines that are new.
func (x *index) readJournal() error {
	file, err := os.Open(x.journal())
	if errors.Is(err, fs.ErrNotExist) {
		return x.forgetJournal()
	} else if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	mark, markErr := x.meta("journal")
	if err = errors.Join(err, markErr); err != nil {
		return err
	}
	offset, _ := strconv.ParseInt(mark, 10, 64) // Without a mark, nothing has been read.
	if offset > info.Size() {
		offset, err = 0, x.forgetJournal()
	}
	lines := bufio.NewScanner(io.NewSectionReader(file, offset, info.Size()-offset))
	lines.Buffer(nil, int(info.Size())+1) // Damage can make a line of any length.
	for err == nil && lines.Scan() {
		var e entry
		if json.Unmarshal(lines.Bytes(), &e) == nil && e.V == version {
			err = x.takeIn(e)
		}
	}
	return errors.Join(err, lines.Err(), x.setMeta("journal", strconv.FormatInt(info.Size(), 10)))
}

func (x *index) forgetJournal() error {
	if mark, err := x.meta("journal"); err != nil || mark == "" {
		return err
	}
	return x.exec(`DELETE FROM learned; DELETE FROM uses; DELETE FROM meta WHERE name = 'journal'`)
}

func (x *index) takeIn(e entry) (err error) {
	if e.Learned != "" {
		err = x.exec(`INSERT OR IGNORE INTO learned VALUES (?, ?, ?)`, e.Run, e.Attempt, e.Learned)
	}
	for _, key := range e.Shown {
		err = errors.Join(err, x.exec(`INSERT OR IGNORE INTO uses VALUES (?, ?, ?, ?)`, key, e.Run, e.Attempt, e.Helped))
	}
	return err
}

// appraise gives a note its standing and its record. Nothing that its file says makes it verified.
func (x *index) appraise(note *Note) error {
	var learned bool
	err := x.each(`SELECT count(*), count(DISTINCT run), coalesce(sum(helped), 0), EXISTS (SELECT 1 FROM learned WHERE digest = ?) FROM uses WHERE key = ?`,
		[]any{digestOf(note.Text), note.Key}, []any{&note.Shown, &note.runs, &note.Helped, &learned}, func() {})
	switch {
	case len(note.Evidence) == 0:
		note.Standing = Unverified
	case learned:
		note.Standing = Verified
	default:
		note.Standing = Reported
	}
	return err
}

// Use is the verdict on an attempt whose prompt had notes.
type Use struct {
	Run     string
	Attempt int
	Keys    []string
	Passed  bool
}

// Count adds verdicts to their notes' records. Each counts once, however often it is given.
func (s Store) Count(ctx context.Context, uses []Use) error {
	if len(uses) == 0 {
		return nil
	}
	return s.use(ctx, func(x *index) error {
		for _, u := range uses {
			counted, err := single[bool](x, `SELECT 1 FROM uses WHERE key = ? AND run = ? AND attempt = ?`, u.Keys[0], u.Run, u.Attempt)
			if err == nil && !counted {
				err = x.enter(entry{Run: u.Run, Attempt: u.Attempt, Shown: u.Keys, Helped: u.Passed})
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// weight is 1 for a note that has helped at least half the time, and falls towards 0 as it keeps failing to.
func weight(note Note) float64 { return min(1, 2*float64(note.Helped+1)/float64(note.Shown+2)) }

// retired is for good, since a note that is not recalled cannot help again. So one run that is stuck is not enough.
func retired(note Note) bool { return weight(note) < leastWeight && note.runs >= leastRuns }
