package host

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/host/desk"
	"github.com/ralphflow/ralphflow/internal/phase"
)

// mark opens all that ralphflow says in a conversation.
const mark = "[ralphflow] "

const stillChecking = mark + `The run is still busy with its checks. Use no tools: reply "waiting", and its next message will come.`

func reminder(turn desk.Prompt) string {
	return mark + "You are in the middle of a workflow's step. This is what it asks.\n\n" + turn.Brief
}

// stop hands the conversation's reply to its run, and waits for what comes next.
// The run is driven by another process, so a hook that is killed loses nothing.
func (f firing) stop(ctx context.Context) (Answer, error) {
	seat, seated := f.desk.Seat()
	if f.Agent != "" || (seated && f.desk.Repeats(f.MessageID)) {
		return Answer{}, nil
	}
	_, personSpoke := f.desk.Typed()
	if f.desk.Untype(); !seated {
		return Answer{}, nil
	}
	if seat.Told {
		seat.Idle = time.Now()
		return Answer{}, f.desk.Sit(seat)
	}
	waiting, err := f.desk.Wait()
	if err != nil {
		return Answer{}, nil //nolint:nilerr // The hook that is waiting will pass the prompt on.
	}
	defer waiting.Close()
	if turn, working := f.desk.Turn(); working && f.desk.Served() {
		if _, answered := f.desk.Answered(turn); !answered {
			// Talk with the person uses up no reminder. It also follows a prompt that the host lost.
			if personSpoke && !phase.EndsWork(f.LastMessage) {
				return f.prompt(reminder(turn)), nil
			}
			if err := f.desk.Answer(turn, f.LastMessage); err != nil {
				return Answer{}, err
			}
		}
	}
	for deadline := time.After(f.Patience); f.desk.Served(); {
		if prompt, ready := f.desk.Begin(); ready {
			return f.prompt(mark + prompt.Text), nil
		}
		select {
		case <-ctx.Done():
			return Answer{}, ctx.Err()
		case <-deadline:
			return f.prompt(stillChecking), nil
		case <-time.After(desk.PollInterval):
		}
	}
	return f.report(ctx)
}

// report says, once, where the run has stopped.
func (f firing) report(ctx context.Context) (Answer, error) {
	seat, seated := f.desk.Seat()
	if !seated {
		return Answer{}, nil
	}
	project, state, err := f.inspect(ctx, seat)
	if err != nil || state.Status == engine.Running { // It has been taken up elsewhere.
		f.desk.Unseat()
		return Answer{}, err
	}
	var status strings.Builder
	screen := console.NewScreen(&status, f.Env.Get)
	screen.Status(state)
	orders := "Tell the user where the run stands, in a few lines, and end your turn. Use no tools: what happens next is for the user to type."
	if state.Status == engine.Completed {
		orders = "The workflow is over. Tell the user, in a few lines."
		f.desk.Unseat()
	} else {
		seat.Told = true
		err = f.desk.Sit(seat)
	}
	advice := f.advice(project, state)
	screen.Line(console.Plain, "%s", advice)
	// Hosts show the person the reason too, so the message does not repeat the status.
	return Answer{Decision: "block", Reason: mark + strings.TrimSpace(status.String()) + "\n\n" + orders, Message: advice}, err
}

func (f firing) inspect(ctx context.Context, seat desk.Seat) (*driver.Project, engine.State, error) {
	project, err := driver.Open(ctx, seat.Root, f.Env)
	if err != nil {
		return nil, engine.State{}, err
	}
	state, err := project.Inspect(seat.Run)
	return project, state, err
}

// advice says what the person can type next.
func (f firing) advice(project *driver.Project, state engine.State) string {
	run, resume := state.Start.Run, slash(f.Host, "continue")
	switch {
	case state.Status.Finished():
		return fmt.Sprintf("Report: %s/%s/report.md", project.Runs.Copy, run)
	case atGate(state):
		return fmt.Sprintf("To approve, type %s. To request changes, say what should change.", resume)
	case state.Hold.Flag != "":
		return "To go on, in a terminal: " + state.Next()
	}
	return fmt.Sprintf("To go on, type %s. To stop for good, type %s.", resume, slash(f.Host, "cancel"))
}

func atGate(state engine.State) bool {
	return state.Status == engine.Paused && state.Hold.Reason == engine.PauseGate
}

// slash is a command as it is typed in a host.
func slash(host, command string) string {
	if host == "codex" {
		return "$ralphflow-" + command
	}
	return "/ralphflow-" + command
}
