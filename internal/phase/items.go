package phase

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/tasklist"
	"github.com/ralphflow/ralphflow/workflow"
)

// list finds the items of a for_each.
func (j *job) list(ctx context.Context) (e engine.Event, err error) {
	e = j.listItems()
	if file := j.Step.ForEach.File(); file != "" && e.Outcome == engine.Passed {
		// It belongs to the tree even if git ignores it, so that an agent's ticks can be undone.
		e.Tree, err = j.Checkpoints.Snapshot(ctx, j.realName(file))
	}
	return e, err
}

func (j *job) listItems() engine.Event {
	e := j.Result(engine.ItemsListed)
	items, err := j.itemsOf(j.Step.ForEach)
	if err == nil && len(items) > workflow.MaxItems {
		err = fmt.Errorf("there are %d, and the most is %d", len(items), workflow.MaxItems)
	}
	if err != nil {
		e.Outcome, e.Reason = engine.Failed, fmt.Sprintf("The step's items cannot be listed: %v.\nPut that right, then continue.", err)
		return e
	}
	e.Outcome, e.Items = engine.Passed, items
	return e
}

func (j *job) itemsOf(list *workflow.List) (items []engine.Item, err error) {
	if file := list.File(); file != "" {
		text, _, err := j.readText(file)
		if err == nil {
			items, err = formatOf(list).Open([]byte(j.Redact(string(text))), j.owedItems()...)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		return items, nil
	}
	var names []string
	for _, name := range list.Items {
		names = append(names, j.expand(name))
	}
	if list.Step != "" {
		outputs := j.state.Outputs(j.Attempt.Step, list.Step)
		if outputs == nil {
			return nil, fmt.Errorf("they are an output of step %s, which has not run before this one. The workflow's routes must lead through it", list.Step)
		}
		names = outputs.List(list.Output)
	}
	for _, name := range names {
		if strings.TrimSpace(name) != "" { // `rm -r "$RALPHFLOW_ITEM"/*` must never meet an empty one.
			items = append(items, engine.Item{Name: name})
		}
	}
	return items, nil
}

// owedItems are those that the step's last attempt left undone. Other steps
// have been free to edit the file since, and their ticks prove nothing.
func (j *job) owedItems() (owed []engine.Item) {
	if step := j.state.Steps[j.Attempt.Step]; step.Partial {
		for i, item := range step.Workers.Items {
			if !step.Workers.Statuses[i].Merged() {
				owed = append(owed, item)
			}
		}
	}
	return owed
}

func formatOf(list *workflow.List) tasklist.Format {
	if list.PRD != "" {
		return tasklist.PRD
	}
	return tasklist.Checklist
}

// realName follows links, for as long as they stay in the project.
func (j *job) realName(file string) string {
	target, err := filepath.EvalSymlinks(j.inProject(file))
	name, relErr := filepath.Rel(j.Repo.Root, target)
	if errors.Join(err, relErr) != nil || !filepath.IsLocal(name) {
		return file
	}
	return filepath.ToSlash(name)
}

// listFiles are the checklists and prd.json files that this step's work is an item of.
func (j *job) listFiles() (files []string) {
	chain := j.chain()
	for i, link := range chain {
		if file := link.Step.ForEach.File(); file != "" && (i < len(chain)-1 || j.state.Branch.Body && j.state.Branch.Step == j.Attempt.Step) {
			files = append(files, file, j.realName(file))
		}
	}
	return slices.Compact(files)
}

// tick marks an item done. One that a person has removed or reworded has passed all the same.
func (j *job) tick(item engine.Item) error {
	list := j.Step.ForEach
	text, marked, err := j.readText(list.File())
	if err == nil {
		text, err = formatOf(list).Tick(text, item)
	}
	if err != nil {
		return j.notice("%s was not ticked off in %s: %v.", item.Name, list.File(), err)
	}
	if marked {
		text = slices.Concat(utf8BOM, text)
	}
	path, err := filepath.EvalSymlinks(j.inProject(list.File()))
	if err != nil {
		return err
	}
	return maybe.WriteFile(path, text, 0o666)
}

// itemText is {{item}}.
func (j *job) itemText() string {
	item := j.state.Branch.Item
	return strings.TrimRight(item.Name+"\n"+item.Detail, "\n")
}
