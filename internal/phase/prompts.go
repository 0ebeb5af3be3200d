package phase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/words"
	"github.com/ralphflow/ralphflow/workflow"
)

// page is a prompt made of headed sections, of which empty ones are left out.
type page struct{ strings.Builder }

func (p *page) section(heading string, paragraphs ...string) {
	var body []string
	for _, paragraph := range paragraphs {
		if paragraph = strings.TrimSpace(paragraph); paragraph != "" {
			body = append(body, paragraph)
		}
	}
	if len(body) > 0 {
		fmt.Fprintf(p, "# %s\n%s\n\n", heading, strings.Join(body, "\n\n"))
	}
}

func (p *page) text() string { return strings.TrimSpace(p.String()) }

func labelled(label, text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return label + ": " + text
}

// deliverablesFromDir is the artifacts folder as seen from the step's own.
func (j *job) deliverablesFromDir() string {
	if dir := path.Clean(j.Step.Dir); dir != "." {
		return strings.Repeat("../", strings.Count(dir, "/")+1) + j.deliverables()
	}
	return j.deliverables()
}

// brief returns the step's task and vars. A sub-workflow's task is its caller's
// inputs and then its caller's task, and its vars give way to its caller's.
func (j *job) brief() (task string, vars map[string]string) {
	task, vars = j.state.Start.Task, map[string]string{}
	chain := j.chain()
	for depth, link := range chain {
		for name, value := range link.Workflow.Vars {
			if _, set := vars[name]; !set {
				vars[name] = value
			}
		}
		if inputs := link.Step.Inputs; len(inputs) > 0 && depth < len(chain)-1 {
			var lines strings.Builder
			for _, name := range slices.Sorted(maps.Keys(inputs)) {
				fmt.Fprintf(&lines, "%s: %s\n", name, j.expandWith(inputs[name], task, vars, depth))
			}
			task = strings.TrimSpace(lines.String() + "\n" + labelled("The overall task", task))
		}
	}
	return task, vars
}

func (j *job) expand(prompt string) string {
	task, vars := j.brief()
	return j.expandWith(prompt, task, vars, len(j.chain())-1)
}

// expandWith expands a text of the step at a depth in the chain.
func (j *job) expandWith(prompt, task string, vars map[string]string, depth int) string {
	values := map[string]string{"task": task, "artifacts_dir": j.deliverablesFromDir()}
	for name, value := range vars {
		values["vars."+name] = value
	}
	if item := j.itemText(); item != "" {
		values["item"] = item
	}
	if strings.Contains(prompt, "steps.") {
		from := path.Join(strings.Split(j.Attempt.Step, "/")[:depth+1]...)
		for _, step := range j.chain()[depth].Workflow.Paths() {
			for name := range step.Outputs {
				values["steps."+step.ID+"."+name] = j.state.Outputs(from, step.ID).Text(name)
			}
		}
	}
	return workflow.Expand(prompt, values)
}

// describeStep is what the worker and the verifier are both told.
func (j *job) describeStep(p *page) {
	step := j.Step
	task, _ := j.brief()
	p.section("Task", task)
	p.section(strings.TrimSuffix(fmt.Sprintf("Step %s: %s", step.ID, step.Desc), ": "),
		j.expand(step.Do), labelled("It runs", step.Run), labelled("It runs the workflow", step.Workflow),
		labelled("Input", j.expand(step.Input)), labelled("Output", j.expand(step.Output)))
	if !strings.Contains(step.Do, "{{item}}") {
		p.section("The one item that this is for", j.itemText())
	}
	var branches []string
	for _, branch := range step.Parallel {
		branches = append(branches, labelled(branch.ID, cmp.Or(j.expand(branch.Do), branch.Desc, branch.Run, branch.Workflow)))
	}
	p.section("Its branches, whose work has been merged", branches...)
	p.section("What a person has asked for since", j.Attempt.Requests...)
	p.section("Folders", labelled("The working folder within the project", step.Dir),
		labelled("The workflow's own documents (plans, notes and reports, not the project's files) are in", j.deliverablesFromDir()))
}

// doPrompt opens an attempt. One that is not fresh follows others in its context.
func (j *job) doPrompt(fresh bool, earlierFiles string) string {
	var p page
	if fresh {
		j.describeStep(&p)
		if j.state.Start.Commit {
			p.section("Git", "Your work is committed for you once it has passed. Do not commit, stage or switch branches.")
		}
		if j.state.Branch.Folder != "" {
			p.section("Others", "This is a copy of the project. Others are working in theirs, so change only what your part needs.")
		}
		p.section("Outputs", j.askForOutputs())
		p.section("How it is judged", j.judgedBy()...)
		p.section("Earlier steps", j.earlierSteps(), labelled("They changed", earlierFiles))
	}
	switch f := j.Attempt.Feedback; f.Outcome {
	case engine.Failed:
		chain := j.state.Start.Definition.Follow(f.Step)
		limit := chain[len(chain)-1].Step.MaxFailCount
		p.section(fmt.Sprintf("Step %s failed (failure %d of %d)", f.Step, f.Count, limit), f.Reason,
			"Find the cause and fix it, then finish this step.")
	case engine.Rejected:
		p.section("A person reviewed this step and asks for changes", f.Reason, "Make them, then finish this step.")
	case engine.Conflicted:
		p.section("Other work got in first", f.Reason, "Do that again on top of theirs, undoing none of it, then finish this step.")
	case engine.Rewound:
		p.section("A person has sent the run back to this step", f.Reason)
	case engine.Blocked:
		p.section("This step was blocked", f.Reason, "A person has seen that and resumed the run. Look again, and finish the step if you now can.")
	}
	return p.text()
}

func (j *job) judgedBy() (lines []string) {
	if rules := j.protection(); rules != nil {
		names := rules.Globs
		if rules.Tests {
			names = append(slices.Clip(names), "the tests, their fixtures and whatever decides how they run")
		}
		lines = append(lines, "Changing, adding to or deleting any of these fails the step: "+strings.Join(names, ", ")+".")
	}
	if files := j.listFiles(); len(files) > 0 {
		lines = append(lines, "Leave "+files[0]+" as it is. The item is ticked off for you once it has passed.")
	}
	for _, c := range j.Step.Verify {
		lines = append(lines, fmt.Sprintf("`%s` must %s.", strings.TrimSpace(j.script(c)), c.Expect))
	}
	for _, voter := range j.Step.Jury(workflow.Verifier{}) {
		lines = append(lines, labelled("An independent verifier checks", j.expand(voter.Check)))
	}
	return lines
}

// earlierSteps sums up what has passed in this workflow and in its callers.
func (j *job) earlierSteps() string {
	const perStep = 500
	var lines []string
	prefix := ""
	for _, link := range j.chain() {
		for at := range link.Workflow.Paths() {
			if summary := j.state.Steps[prefix+at].Summary; summary != "" {
				lines = append(lines, fmt.Sprintf("- %s: %s", prefix+at, clip.Line(summary, perStep)))
			}
		}
		prefix += link.Step.ID + "/"
	}
	return strings.Join(lines, "\n")
}

// earlierFiles names what the run changed before this step.
func (j *job) earlierFiles(ctx context.Context) (string, error) {
	changes, err := j.Checkpoints.Changes(ctx, j.state.Origin, j.Attempt.Base)
	if err != nil {
		return "", err
	}
	var files []string
	for _, change := range changes {
		files = append(files, change.Path)
	}
	return words.Paths(files), nil
}

// verifierPrompt holds nothing that DO said: only the definition and the facts.
func (j *job) verifierPrompt(ctx context.Context, afterVoid bool) (agent.Prompt, error) {
	const maxPatch, maxFileList = 48 << 10, 8 << 10
	diff, err := j.Checkpoints.Diff(ctx, j.Attempt.Base, j.state.Tree)
	earlier, earlierErr := j.earlierFiles(ctx)
	if err = errors.Join(err, earlierErr); err != nil {
		return agent.Prompt{}, err
	}
	var p page
	j.describeStep(&p)
	p.section("The outputs that it gave", clip.Middle(j.givenOutputs(), maxFileList))
	p.section("Criteria", j.expand(j.Voter.Check))
	p.section("Files that earlier steps changed", earlier)
	if j.state.Steps[j.Attempt.Step].Entry.Attempt == 0 {
		p.section("Note", "This step began in another clone, so the diff lacks the work done there. Judge the files themselves.")
	}
	if afterVoid {
		p.section("Warning", "An earlier verifier's verdict was void because its commands changed files. Run nothing that does.")
	}

	var commands, changes page
	var results, files []string
	for _, result := range j.Attempt.Verify {
		results = append(results, describeCommand(result))
	}
	commands.section("Commands already run on this work", results...)
	for _, change := range diff.Changes {
		files = append(files, change.Status+" "+change.Path)
	}
	changes.section("Files that this step changed", cmp.Or(clip.Middle(strings.Join(files, "\n"), maxFileList), "None."))
	// Deliverables may be DO's notes, so the verifier reads them only if it needs to.
	changes.section("Diff", j.Redact(diff.Patch(maxPatch, j.deliverables())))

	prompt := agent.Prompt{Key: "check", Text: p.text(), Evidence: []string{changes.text()}}
	if len(results) > 0 {
		prompt.Evidence = []string{commands.text(), changes.text()}
	}
	return prompt, nil
}
