package driver

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/runfiles"
)

var errNoRuns = errors.New(`this project has no runs yet. Start one: ralphflow start tdd "your task"`)

// Find returns the run that an id or a unique prefix names, or the newest for "".
func (p *Project) Find(prefix string) (string, error) {
	if prefix == "" {
		run, err := p.Runs.Newest()
		if errors.Is(err, artifacts.ErrNoRun) {
			err = errNoRuns
		}
		return run, err
	}
	runs, err := p.Runs.Match(prefix)
	switch {
	case err != nil:
		return "", err
	case len(runs) == 0:
		return "", Usagef("no run's id starts with %q. See the runs: ralphflow list. "+
			"A clone has only those whose folder in .ralph-flow/runs was committed", prefix)
	case len(runs) > 1:
		return "", Usagef("%q starts the ids of several runs. Name one:%s", prefix, indented(runs))
	}
	return runs[0], nil
}

// FindCurrent is Find for a status bar: "" means the run that is working in this folder, if one is.
func (p *Project) FindCurrent(prefix string) (string, error) {
	if holder, _ := os.ReadFile(p.repo.TreeLock()); prefix == "" && len(holder) > 0 && p.Live(string(holder)) {
		return string(holder), nil
	}
	return p.Find(prefix)
}

// FindUnfinished is Find for commands that change a run: "" means the only
// unfinished one.
func (p *Project) FindUnfinished(prefix string) (string, error) {
	if prefix != "" {
		return p.Find(prefix)
	}
	headers, err := p.List()
	var runs, lines []string
	for _, h := range headers {
		if !h.Status.Finished() {
			runs, lines = append(runs, h.Run), append(lines, fmt.Sprintf("%s  %s, %s at %s", h.Run, h.Workflow, h.Status, h.Step))
		}
	}
	switch {
	case len(runs) == 1:
		return runs[0], nil
	case len(runs) > 1:
		return "", Usagef("several runs are unfinished. Name one:%s", indented(lines))
	case err != nil:
		return "", err
	case len(headers) == 0:
		return "", errNoRuns
	}
	return "", fmt.Errorf("no run is unfinished: the newest, %s, is %s. Start another with ralphflow start", headers[0].Run, headers[0].Status)
}

func indented(lines []string) string {
	const most = 10
	text := "\n  " + strings.Join(lines[:min(len(lines), most)], "\n  ")
	if len(lines) > most {
		text += fmt.Sprintf("\n  and %d more", len(lines)-most)
	}
	return text
}

// List sums up every run that can be read, newest first. The error is about
// the others.
func (p *Project) List() ([]runfiles.Header, error) {
	runs, err := p.Runs.List()
	headers := make([]runfiles.Header, 0, len(runs))
	for _, run := range runs {
		if header, ok := p.Runs.Finished(run); ok {
			headers = append(headers, header)
		} else if state, readErr := p.Inspect(run); readErr == nil {
			headers = append(headers, runfiles.HeaderOf(state))
		} else {
			err = errors.Join(err, readErr)
		}
	}
	return headers, err
}

// Inspect returns a run's state. One whose process died is interrupted.
func (p *Project) Inspect(run string) (engine.State, error) {
	// Asking on both sides of the read keeps a run that is just starting or
	// just ending from being taken for a dead one.
	live := p.Live(run)
	state, err := p.Runs.State(run)
	if state.Start.Cluster {
		return state, err
	}
	if state.Status == engine.Running && !live && !p.Live(run) {
		state.Status = engine.Interrupted
	} else if state.Status == engine.Running {
		state.Elapsed += max(time.Since(state.Updated), 0)
	}
	return state, err
}
