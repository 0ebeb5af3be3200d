package phase

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/runner"
	"github.com/ralphflow/ralphflow/llm"
	"github.com/ralphflow/ralphflow/workflow"
)

// sitting is an agent's work on one task.
type sitting struct {
	// transcript names the conversation.
	transcript   string
	instructions string
	readOnly     bool
	timeout      time.Duration
	// opening replaces the first of prompts in a conversation that has no past.
	opening agent.Prompt
	// prompts are put in turn until a reply satisfies settled.
	prompts []agent.Prompt
	settled func(agent.Reply) bool
	// notes, if set, has more to tell the agent as it works.
	notes func() []agent.Note
	// moot, if set, says that an outage is no longer worth waiting out.
	moot func() bool
}

// converse returns the last reply, once all that the agent started has ended.
// The error is errTimeout, an *llm.Error, or a fault of this machine.
func (j *job) converse(ctx context.Context, s sitting) (agent.Reply, error) {
	shell, err := j.openShell(ctx)
	if err != nil {
		return agent.Reply{}, err
	}
	defer shell.Close()
	sandbox, err := j.confinement(ctx)
	if err != nil {
		return agent.Reply{}, err
	}
	shell.Confine(sandbox)
	if err := j.noteUnrestricted(s.transcript); err != nil {
		return agent.Reply{}, err
	}

	working, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	client := &watchedClient{Client: j.Client}
	clock := startWorkClock(s.timeout, func() { stop(client.blame(s.timeout)) })
	defer clock.stop()
	conversation, err := j.RunnerNamed(j.Runner).Open(working, runner.Task{
		Transcript: j.transcriptOf(s.transcript), Instructions: s.instructions, Tools: j.agentFile().Tools, Guidance: j.state.Start.Guidance, Opening: s.opening,
		Model: j.Model, Route: j.route(), Client: client, Answered: slices.Contains(j.state.Answered, j.modelName()), OutageWait: j.OutageWait,
		Root: j.Repo.Root, Dir: j.workDir(), ReadOnly: s.readOnly, Shell: shell, Sandbox: sandbox, Deny: j.Deny,
		Files: j.Checkpoints.Files, Redact: j.Redact, OnSilence: client.setSilent,
		Notes: s.notes, OnUsage: j.recordCall, OnNotice: func(text string) error { return j.notice("%s", text) },
		OnActivity: func(a agent.Activity) {
			clock.see(a.Kind)
			j.report(a)
			if a.Kind == agent.Waiting && s.moot != nil && s.moot() {
				stop(&llm.Error{Kind: llm.Unavailable, Message: "not waited for, because another verifier has failed the step"})
			}
		},
	})
	var reply agent.Reply
	if err == nil {
		defer conversation.Close()
		for _, prompt := range s.prompts {
			if reply, err = conversation.Ask(working, prompt); err != nil || s.settled(reply) {
				break
			}
		}
	}
	if err != nil && working.Err() != nil {
		err = context.Cause(working)
	}
	return reply, err
}

func (j *job) transcriptPath(name string) string {
	return TranscriptFile(j.Home, name, workflow.BuiltinRunner)
}

func (j *job) transcriptOf(name string) string { return TranscriptFile(j.Home, name, j.Runner) }

// begun reports whether any runner has a transcript by this name.
func (j *job) begun(name string) bool {
	files, _ := os.ReadDir(TranscriptsDir(j.Home)) // Without the folder there is none.
	return slices.ContainsFunc(files, func(file os.DirEntry) bool {
		return strings.HasPrefix(file.Name(), name+".") && strings.HasSuffix(file.Name(), ".jsonl")
	})
}

// route is nil for a runner that has its own model and login.
func (j *job) route() *engine.Route {
	if !j.state.Settings.Routed(j.Worker) {
		return nil
	}
	return new(j.state.Settings.Routes[j.Model])
}

// modelName is what the log and the ledger call the task's model.
func (j *job) modelName() string {
	if j.route() != nil {
		return j.Model
	}
	return strings.TrimSuffix(j.Runner+":"+j.Model, ":")
}

// signed returns an event that says who is at work.
func (j *job) signed(kind engine.EventType) engine.Event {
	e := j.Result(kind)
	if e.Model = j.modelName(); j.Runner != workflow.BuiltinRunner {
		e.Runner = j.Runner
	}
	return e
}

func (j *job) recordCall(call runner.Call) error {
	e := j.signed(engine.ModelCall)
	if e.Usage = &call.Usage; j.route() != nil {
		e.Fallback = j.fallbackTo(call.Model)
		e.Usage.CostUSD = j.state.Settings.Routes[cmp.Or(e.Fallback, e.Model)].Price.Cost(*e.Usage)
	}
	return j.Record(e)
}

// fallbackTo returns the name of the fallback that leads to a provider/model,
// or "" if that is the task's own model.
func (j *job) fallbackTo(answered string) string {
	routes := j.state.Settings.Routes
	leadsThere := func(name string) bool { return routes[name].Provider+"/"+routes[name].Model == answered }
	fallbacks := routes[j.Model].Fallback
	if i := slices.IndexFunc(fallbacks, leadsThere); i >= 0 && !leadsThere(j.Model) {
		return fallbacks[i]
	}
	return ""
}
