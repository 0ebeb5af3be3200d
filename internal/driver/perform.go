package driver

import (
	"cmp"
	"context"
	"slices"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/phase"
	"github.com/ralphflow/ralphflow/internal/policy"
	"github.com/ralphflow/ralphflow/llm"
)

// work returns what does a task, in the folder of the thread that it is in.
func (r *Run) work(client llm.Client, state engine.State, task engine.Task) func(context.Context) (engine.Event, error) {
	thread, _ := state.In(task.In)
	thread.Settings.Routes = r.providers.routes
	f := r.folder(thread.Branch.Folder)
	if task.ID.Kind == engine.Checkout {
		return func(ctx context.Context) (engine.Event, error) { return r.checkOut(ctx, f, thread, task) }
	}
	if f.performer == nil {
		f.performer = r.performer(client, f)
	}
	return func(ctx context.Context) (engine.Event, error) { return f.performer.Perform(ctx, thread, task) }
}

func (r *Run) performer(client llm.Client, f *folder) *phase.Performer {
	return &phase.Performer{
		Repo: f.repo, Checkpoints: f.checkpoints, Home: r.project.home(r.id), Scratch: f.scratch, Client: client, Branch: r.project.branch(),
		Env:      r.project.commandEnv(r.secrets),
		Watchdog: r.watchdog, Sandbox: r.sandbox(f.repo), Redact: r.secrets.redact, OutageWait: r.setup.OutageWait,
		Recall: r.recall, Record: r.recordProgress, Activity: r.activity, Current: r.state, RunnerNamed: r.runnerNamed, Deny: policy.New(r.setup.Policy.DenyCommands),
	}
}

func (p *Project) commandEnv(s *secrets) []string {
	return append(slices.Clip(s.safeEnv), "RALPHFLOW_PROJECT="+p.Root)
}

func (r *Run) activity(a agent.Activity) {
	r.observer.Activity(a)
	r.project.NoteActivity(r.id, r.secrets.redact(cmp.Or(a.Text, string(a.Kind))))
}
