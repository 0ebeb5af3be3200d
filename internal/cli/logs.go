package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
	"github.com/ralphflow/ralphflow/workflow"
)

type logsOptions struct {
	follow, json, transcript bool
	step                     string
}

func (a *app) logsCommand() *cobra.Command {
	var opts logsOptions
	cmd := &cobra.Command{
		Use:   "logs [RUN]",
		Short: "Tell what has happened in a run",
		Example: `  ralphflow logs -f
  ralphflow logs --step green --transcript   all that was said and run in one step`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeFirst(runIDs),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.logs(cmd.Context(), firstOf(args), opts)
		},
	}
	cmd.Flags().BoolVarP(&opts.follow, "follow", "f", false, "go on until the run stops")
	cmd.Flags().BoolVar(&opts.json, "json", false, "print the events as JSON Lines")
	cmd.Flags().StringVar(&opts.step, "step", "", "only one `STEP` and those inside it, with nothing shortened")
	cmd.Flags().BoolVar(&opts.transcript, "transcript", false, "add the prompts, replies and tool calls of the agent and the verifiers")
	return cmd
}

// teller tells the part of a run that was asked for.
type teller struct {
	*app
	logsOptions
	story console.Story
	// transcripts is nil unless they were asked for.
	transcripts *driver.Transcripts
	told        bool
	// logged is the run's status by its latest event, which a crash does not change.
	logged engine.Status
}

func (a *app) logs(ctx context.Context, prefix string, opts logsOptions) error {
	project, id, err := a.locate(ctx, (*driver.Project).Find, prefix)
	if err != nil {
		return err
	}
	t := &teller{app: a, logsOptions: opts, story: console.Story{Screen: a.out, Whole: opts.step != "" || opts.transcript}}
	if opts.transcript {
		if t.transcripts, err = project.Transcripts(id); err != nil {
			return err
		}
	}
	// Only a gate that is reached while someone watches rings.
	before, _ := project.Inspect(id)
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var failure error
	err = project.ReadLog(ctx, id, opts.follow, func(e engine.Event, state engine.State) {
		if failure == nil {
			failure = t.tell(e, state)
		}
		if failure == nil && state.Status != engine.Running && e.Seq >= before.Seq {
			project.MarkShown(state)
		}
		if failure != nil {
			stop()
		} else if e.Seq > before.Seq && opts.follow && !opts.json {
			a.out.RingAtGate(state)
		}
	})
	if err := cmp.Or(failure, err); err != nil {
		return err
	}
	return t.finish(project, id)
}

func (t *teller) tell(e engine.Event, state engine.State) error {
	t.logged = state.Status
	if e.Type == engine.WorkflowStart && t.step != "" {
		if err := checkStep(state.Start.Definition, t.step); err != nil {
			return err
		}
	}
	// An id is unique only within its workflow, so it stands for every step that has it.
	wanted := t.step == "" || e.Type != engine.WorkflowEnd && strings.Contains("/"+e.Step+"/", "/"+t.step+"/")
	if t.transcripts != nil && (wanted || e.Settings != nil) {
		// The conversations that an event leads to are told after it.
		defer t.transcripts.Note(e, state)
	}
	if !wanted {
		return nil
	}
	t.told = true
	// What was said comes before the result that it led to. Only a person who is watching wants it in pieces.
	ends := e.Type == engine.DoneDetected || e.Type == engine.DoStopped || e.Type == engine.VoteResult
	if t.transcripts != nil && (ends || t.follow && e.Type == engine.ModelCall) {
		if err := t.converse(e.Attempt); err != nil {
			return err
		}
	}
	if t.json {
		return t.printJSON(e)
	}
	t.story.TellStop(e, state)
	return nil
}

func (t *teller) converse(attempt int) error {
	entries, err := t.transcripts.Read(attempt)
	for _, entry := range entries {
		if !t.json {
			t.story.Converse(console.Speaker{Attempt: entry.Attempt, Item: entry.Item, Who: entry.Who, Voter: entry.Voter, Runner: entry.Runner}, entry.Line)
			continue
		}
		err = cmp.Or(err, t.printJSON(struct {
			Event string `json:"event"`
			driver.Entry
		}{"transcript", entry}))
	}
	return err
}

// finish adds the conversations that have no result yet, and what to type next.
func (t *teller) finish(project *driver.Project, id string) error {
	if t.transcripts != nil {
		for _, attempt := range t.transcripts.Attempts() {
			if err := t.converse(attempt); err != nil {
				return err
			}
		}
	}
	if t.json {
		return nil
	}
	if !t.told {
		t.out.Line(console.Plain, "Run %s has not reached %s.", id, t.step)
	}
	state, err := project.Inspect(id)
	if err != nil {
		return err
	}
	if state.Status == engine.Interrupted && t.logged == engine.Running {
		t.out.Line(console.Yellow, "The run's process died here.")
	}
	advise(t.out, project, state)
	return nil
}

// checkStep accepts a step's id or its path.
func checkStep(definition *workflow.Workflow, name string) error {
	var ids []string
	for step := range definition.AllSteps() {
		ids = append(ids, step.ID)
	}
	if slices.Contains(ids, name) || definition.Follow(name) != nil {
		return nil
	}
	return driver.Usagef("the run has no step %q; %s", name, yamlfile.Suggest(name, "its steps are", ids))
}
