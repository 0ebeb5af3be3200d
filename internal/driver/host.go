package driver

import (
	"slices"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/host/desk"
	"github.com/ralphflow/ralphflow/internal/runner"
	"github.com/ralphflow/ralphflow/workflow"
)

// Hosted reports whether a person's conversation does any of a run's work.
func Hosted(state engine.State) bool {
	return slices.Contains(engine.Workers(state.Start.Definition, state.Settings), engine.Worker{Runner: workflow.HostRunner})
}

// seatAt ties the run to the conversation that commanded it, for as long as it is driven.
func (r *Run) seatAt(d desk.Desk) (err error) {
	if !Hosted(r.state()) {
		return nil
	}
	r.host = &runner.Host{Desk: d, Closed: func() {
		_ = r.record(engine.Event{Type: engine.Notice, Reason: "The conversation that did the work has been closed."}) // The interruption is recorded too.
		r.interrupt()
	}}
	r.seat, err = d.Serve(desk.Seat{Run: r.id, Root: r.project.Root})
	return err
}
