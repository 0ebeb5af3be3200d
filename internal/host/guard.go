package host

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/phase"
	"github.com/ralphflow/ralphflow/internal/policy"
)

const waitForPrompt = "Nothing was done: the workflow has no work for you at this moment, and its files must stay as they are. " +
	"End your turn now, and its next message will come."

// beforeTool refuses what the conversation may not do. It never allows anything:
// the host's own permissions still apply.
func (f firing) beforeTool(ctx context.Context) (Answer, error) {
	if action := ActionOf(f.Tool); action != "" {
		return Answer{}, f.announce(ctx, action)
	}
	call := f.call()
	if f.typesForPerson(call) {
		return f.deny("Only the user can give that command."), nil
	}
	seat, seated := f.desk.Seat()
	if seated && f.schedulesPrompt() {
		return f.deny("Nothing was scheduled: the workflow would take that prompt for the user's. Wait with a command instead."), nil
	}
	if !call.changesThings() {
		return Answer{}, nil
	}
	if name := personsCommand(call.command, seated); name != "" {
		return f.deny("`ralphflow %s` is not for an agent to run. The user has %s and its kin, and a terminal.", name, slash(f.Host, "continue")), nil
	}
	if !seated {
		return Answer{}, nil
	}
	served := f.desk.Served()
	if served && !f.desk.Begun() {
		return f.deny(waitForPrompt), nil
	}
	project, state, err := f.inspect(ctx, seat)
	if err != nil {
		return Answer{}, err
	}
	if served {
		return f.guard(project, state, call), nil
	}
	// What changes during a pause is taken for the person's own edit.
	if typed, _ := f.desk.Typed(); answers(typed, state) && !typed.Queued {
		return Answer{}, nil
	}
	return f.deny("Nothing was done: the run has stopped, and waits for the user. End your turn now."), nil
}

// typesForPerson reports whether a call schedules one of the person's commands as
// a prompt, or gives it to another host. Either would pass for typing it.
func (f firing) typesForPerson(call toolCall) bool {
	if !slices.ContainsFunc(actions, func(action string) bool {
		return action != "start" && bytes.Contains(f.ToolInput, []byte("ralphflow-"+action))
	}) {
		return false
	}
	commands, _ := policy.Commands(call.command) // A shell runs little of what cannot be parsed.
	return f.schedulesPrompt() || slices.ContainsFunc(commands, func(argv []string) bool { return slices.Contains(Names, argv[0]) })
}

func (f firing) schedulesPrompt() bool { return f.Tool == "CronCreate" || f.Tool == "ScheduleWakeup" }

// asRunner answers a CLI that a run has started, and that has loaded the project's hooks.
func (f firing) asRunner(ctx context.Context, run string) (Answer, error) {
	call := f.call()
	if f.Name != "PreToolUse" || !call.changesThings() {
		return Answer{}, nil
	}
	// A branch's folder has neither the run nor, it may be, the config.
	project, err := driver.Open(ctx, cmp.Or(f.Env.Get("RALPHFLOW_PROJECT"), f.projectDir()), f.Env)
	if err != nil {
		return Answer{}, err
	}
	state, err := project.Inspect(run)
	if err != nil {
		return f.guard(project, state, toolCall{command: call.command}), nil //nolint:nilerr // The run's log is on a cluster.
	}
	return f.guard(project, state, call), nil
}

// guard applies the deny-list and the step's protection.
func (f firing) guard(project *driver.Project, state engine.State, call toolCall) Answer {
	if call.command != "" {
		var patterns []string
		// A config that has been broken in mid-step still leaves the defaults.
		if setup, err := project.Setup(); err == nil {
			patterns = setup.Policy.DenyCommands
		}
		if err := policy.New(patterns).Check(call.command); err != nil {
			return f.deny("%v.", err)
		}
	}
	for _, file := range call.files {
		path := within(call.dir, file)
		thread, root := project.ThreadAt(state, followLinks(f.projectDir()))
		for _, meant := range []string{followLinks(path), filepath.Join(followLinks(filepath.Dir(path)), filepath.Base(path))} {
			if name, err := filepath.Rel(root, meant); err == nil && filepath.IsLocal(name) && phase.Protects(thread, filepath.ToSlash(name)) {
				return f.deny("Nothing was changed: step %s may not change %s. Finish the step without that; "+
					"if it cannot be done without it, say that you are blocked.", thread.Focus().Attempt.Step, name)
			}
		}
	}
	return Answer{}
}

// personsCommand returns the first ralphflow command in a shell text that would
// approve a gate, pass for the host, or change the course of the conversation's own run.
func personsCommand(text string, seated bool) string {
	names := []string{"continue", "hook", "mcp"}
	if seated {
		names = append(names, "cancel", "steer", "reset", "rewind")
	}
	commands, _ := policy.Commands(text) // The command itself refuses what this misses.
	for _, argv := range commands {
		if len(argv) > 1 && argv[0] == "ralphflow" && slices.Contains(names, argv[1]) && !slices.Contains(argv, "--help") {
			return argv[1]
		}
	}
	return ""
}
