package driver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/outcomes"
	"github.com/ralphflow/ralphflow/internal/routing"
	"github.com/ralphflow/ralphflow/workflow"
)

// router fails on any agent's file, since that agent might have been the choice.
func (p *Project) router(ctx context.Context) (routing.Router, error) {
	router := routing.Router{Agents: map[string]workflow.Agent{}}
	sources, err := p.Library().ListAgents()
	var mistakes workflow.Diagnostics
	for _, source := range sources {
		agent, loadErr := p.Library().LoadAgent(source)
		if found, ok := errors.AsType[workflow.Diagnostics](loadErr); ok {
			mistakes = append(mistakes, found...)
		} else {
			router.Agents[source.Name], err = agent, errors.Join(err, loadErr)
		}
	}
	router.Runs, _ = outcomes.Load(ctx, p.Runs.Store) // A run that cannot be read is no evidence; list and stats name it.
	if len(mistakes) > 0 {
		return router, UsageError{mistakes}
	}
	return router, err
}

// RouteTask chooses an agent for a task. It contacts the embedding model, if one is configured.
func (p *Project) RouteTask(ctx context.Context, task string) (routing.Choice, error) {
	if strings.TrimSpace(task) == "" {
		return routing.Choice{}, Usagef(`say what the task is, as in: ralphflow agents route "add tests for the parser"`)
	}
	setup, err := p.Setup()
	if err != nil {
		return routing.Choice{}, err
	}
	router, err := p.router(ctx)
	if router.Embedder = setup.Embedder; err != nil {
		return routing.Choice{}, err
	}
	return route(ctx, router, routing.Query{Task: task}, newSecrets(p.env, setup, p.Root)), ctx.Err()
}

// route keeps keys from the embedding model, and from what its errors say.
func route(ctx context.Context, router routing.Router, q routing.Query, s *secrets) routing.Choice {
	choice := router.Route(ctx, routing.Query{Task: s.redact(q.Task), Step: s.redact(q.Step)})
	for i := range choice.Skipped {
		choice.Skipped[i].Reason = s.clean(choice.Skipped[i].Reason)
	}
	return choice
}

// Suggest returns the agent and the workflow that fit a prompt, if any. It contacts
// nothing, and offers nothing from a file that has mistakes.
func (p *Project) Suggest(ctx context.Context, prompt string) routing.Suggestion {
	router, routerErr := p.router(ctx)
	sources, _ := p.Library().List()
	descriptions := map[string]string{}
	for _, source := range sources {
		if description, err := p.descriptionOf(source); err == nil {
			descriptions[source.Name] = description
		}
	}
	suggestion := router.Suggest(ctx, prompt, descriptions)
	if routerErr != nil {
		suggestion.Agent = nil
	}
	return suggestion
}

// descriptionOf reads only the first paragraph of a built-in: it has no mistakes, and a person's prompt is waiting.
func (p *Project) descriptionOf(source workflow.Source) (string, error) {
	if source.Builtin {
		var head struct{ Description string }
		text, err := source.Read()
		text, _, _ = bytes.Cut(text, []byte("\n\n"))
		err = errors.Join(err, yaml.Unmarshal(text, &head))
		return head.Description, err
	}
	definition, err := p.Library().Load(source)
	if err != nil {
		return "", err
	}
	return definition.Description, nil
}

// chooseAgents puts a name in place of each `agent: auto`, in a copy of the definition.
func (p *Project) chooseAgents(ctx context.Context, setup Setup, s *secrets, start *engine.Start) error {
	if !slices.ContainsFunc(slices.Collect(start.Definition.AllSteps()), func(step workflow.Step) bool { return step.Agent == workflow.AutoAgent }) {
		return nil
	}
	router, err := p.router(ctx)
	if router.Embedder = setup.Embedder; err != nil {
		return err
	}
	agents := map[string]workflow.Agent{}
	staff := func(name string, original *workflow.Workflow) *workflow.Workflow {
		w := *original
		w.Steps = cloneSteps(w.Steps)
		for path, step := range w.Paths() {
			if step.Agent == workflow.AutoAgent {
				choice := route(ctx, router, routing.Query{Task: start.Task, Step: outcomes.StepText(step)}, s)
				step.Agent, agents[choice.Agent] = choice.Agent, router.Agents[choice.Agent]
				start.Routing = append(start.Routing, engine.AgentChoice{Workflow: name, Step: path, Agent: choice.Agent, Rung: choice.Rung, Reason: grounds(choice, setup)})
			}
		}
		return &w
	}
	top := staff(start.Workflow, start.Definition)
	top.Children = maps.Clone(top.Children)
	for _, name := range slices.Sorted(maps.Keys(top.Children)) {
		top.Children[name] = staff(name, top.Children[name])
	}
	maps.Copy(agents, top.Agents)
	top.Agents, start.Definition = agents, top
	return ctx.Err()
}

// grounds adds why an embedding model that is configured did not decide.
func grounds(choice routing.Choice, setup Setup) string {
	for _, skipped := range choice.Skipped {
		if skipped.Rung == routing.ByEmbeddings && setup.Embedder != nil {
			return fmt.Sprintf("%s (not by embeddings: %s)", choice.Reason, skipped.Reason)
		}
	}
	return choice.Reason
}

func cloneSteps(steps []workflow.Step) []workflow.Step {
	steps = slices.Clone(steps)
	for i := range steps {
		steps[i].Parallel = cloneSteps(steps[i].Parallel)
	}
	return steps
}

// blameRouting names the chosen agents that brought a model or a runner of their own, which may be the problem.
func blameRouting(start engine.Start) (notes []error) {
	for _, choice := range start.Routing {
		if agent := start.Definition.Agents[choice.Agent]; agent.Model+agent.Runner != "" {
			notes = append(notes, fmt.Errorf("for step %s, `agent: auto` chose %s, whose file names %s",
				choice.Step, choice.Agent, strings.TrimSpace(agent.Runner+" "+agent.Model)))
		}
	}
	return notes
}
