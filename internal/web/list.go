package web

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/ledger"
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

// row is a run in the list.
type row struct {
	Run         string             `json:"run"`
	Workflow    string             `json:"workflow"`
	Title       string             `json:"title"`
	Status      engine.Status      `json:"status"`
	PauseReason engine.PauseReason `json:"pause_reason,omitempty"`
	Step        string             `json:"step"`
	Phase       string             `json:"phase"`
	// Progress has the status of each step of the top workflow.
	Progress  []string   `json:"progress"`
	Attempts  int        `json:"attempts"`
	Usage     ledger.Sum `json:"usage"`
	ElapsedMS int64      `json:"elapsed_ms"`
	Began     time.Time  `json:"began"`
	Updated   time.Time  `json:"updated"`
	// Cluster says that the log is a copy, and that no command can be given here.
	Cluster bool `json:"cluster,omitempty"`
}

func (h *history) row() row {
	status := artifacts.StatusOf(h.state)
	title, _, _ := strings.Cut(strings.TrimSpace(status.Task), "\n")
	r := row{
		Run: status.Run, Workflow: status.Workflow, Title: cmp.Or(headline(title), status.Workflow), Status: status.Status, PauseReason: status.PauseReason,
		Step: strings.Join(status.Path, "/"), Phase: status.Phase, Attempts: h.state.Attempts, ElapsedMS: status.ElapsedMS, Began: h.began, Updated: status.Updated,
		Cluster: h.state.Start.Cluster,
	}
	for _, step := range status.Steps {
		r.Progress = append(r.Progress, step.Status)
	}
	for _, model := range slices.Sorted(maps.Keys(h.byModel)) {
		r.Usage = r.Usage.Plus(h.byModel[model])
	}
	return r
}
