package web

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/engine"
)

const listPage = 40

// unreadable is the status of a row whose log is damaged. Its title says how.
const unreadable engine.Status = "unreadable"

type listing struct {
	// Runs has those that wait for a person, then the running, then the rest, each newest first.
	Runs []row `json:"runs"`
	// More says that older finished runs were left out.
	More bool `json:"more"`
}

// knownRow holds for as long as the log is the same, and a local running run's process lives.
type knownRow struct {
	log os.FileInfo
	row row
}

// list returns the runs that have some words: every unfinished one, and a number of the rest.
func (f *folds) list(words string, limit int) (listing, error) {
	runs, err := f.project.Runs.List()
	found, finished := listing{Runs: []row{}}, 0
	for _, run := range runs {
		if finished >= limit && found.More && f.isFinished(run) {
			continue
		}
		switch r := f.rowOf(run); {
		case !r.has(words):
		case urgency(r) < 2:
			found.Runs = append(found.Runs, r)
		case finished < limit:
			found.Runs, finished = append(found.Runs, r), finished+1
		default:
			found.More = true
		}
	}
	slices.SortStableFunc(found.Runs, func(a, b row) int { return cmp.Or(urgency(a)-urgency(b), b.Began.Compare(a.Began)) })
	return found, err
}

func urgency(r row) int {
	switch r.Status {
	case engine.Paused, engine.Interrupted:
		return 0
	case engine.Running:
		return 1
	}
	return 2
}

func (r row) has(words string) bool {
	text := strings.ToLower(strings.Join([]string{r.Run, r.Workflow, r.Title, string(r.Status)}, " "))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(words)), func(word string) bool { return !strings.Contains(text, word) })
}

// isFinished reads no log. Nothing follows the end of a run, so the answer is kept.
func (f *folds) isFinished(run string) bool {
	if known, found := f.rows.Load(run); found {
		return known.(knownRow).row.Status.Finished()
	}
	header, finished := f.project.Runs.Finished(run)
	if finished {
		f.rows.Store(run, knownRow{row: row{Status: header.Status}})
	}
	return finished
}

func (f *folds) rowOf(run string) (r row) {
	log, err := f.statLog(run)
	if value, found := f.rows.Load(run); found && err == nil {
		known := value.(knownRow)
		unchanged := known.log != nil && known.log.Size() == log.Size() && known.log.ModTime().Equal(log.ModTime())
		if status := known.row.Status; unchanged && (status.Finished() || known.row.Cluster || (status == engine.Running) == f.project.Live(run)) {
			return known.row
		}
	}
	keep := func(h *history) error {
		r = h.row()
		return nil
	}
	if f.project.Live(run) {
		err = f.read(run, keep)
	} else if known, found := f.recent.Peek(run); found {
		err = f.readWith(known, run, keep)
	} else {
		err = f.readWith(&fold{}, run, keep) // A long list must not push out the runs that are being watched.
	}
	if err != nil {
		r = row{Run: run, Status: unreadable, Title: err.Error(), Progress: []string{}}
	}
	f.rows.Store(run, knownRow{log, r})
	return r
}
