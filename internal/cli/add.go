package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/internal/catalog"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/workflow"
)

type adder struct {
	*app
	yes, update, list, json bool
	target                  catalog.Project
	library                 workflow.Library
}

func (a *app) addCommand() *cobra.Command {
	ad := &adder{app: a}
	cmd := &cobra.Command{
		Use:   "add [GIT_URL[//PATH][@REF]]",
		Short: "Copy workflows from a git repository into the project",
		Long: `Copy workflows, with their children, agents and cases, from a git repository into .ralph-flow/.
It shows the commands that they would run, asks first, and runs none of them.
The commit is pinned in .ralph-flow/workflows.lock. Files that you have edited are never overwritten.`,
		Example: "  ralphflow add https://example.com/team/flows.git//workflows/ship.yaml@v2\n  ralphflow add --update",
		Args:    cobra.MaximumNArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return ad.run(cmd.Context(), args) },
	}
	cmd.Flags().BoolVarP(&ad.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&ad.update, "update", false, "fetch again what was added, or only the named source")
	cmd.Flags().BoolVar(&ad.list, "list", false, "list what was added, and whether it has been edited")
	cmd.Flags().BoolVar(&ad.json, "json", false, "with --list, print JSON")
	cmd.MarkFlagsMutuallyExclusive("update", "list")
	return cmd
}

func (ad *adder) run(ctx context.Context, args []string) error {
	project, err := ad.project(ctx)
	if err != nil {
		return err
	}
	ad.target, ad.library = catalog.Project{Root: project.Root, Env: ad.Env}, project.Library()
	pins, err := ad.target.Pins()
	switch {
	case err != nil:
		return driver.Usagef("%w", err)
	case ad.json && !ad.list:
		return driver.Usagef("--json goes with --list")
	case len(args) > 0 && ad.list:
		return driver.Usagef("--list takes no address")
	case len(args) > 0:
		return ad.addOne(ctx, args[0], pins)
	case !ad.list && !ad.update:
		return driver.Usagef("name a repository, as in: ralphflow add https://example.com/team/flows.git")
	case len(pins) == 0 && !ad.json:
		ad.out.Line(console.Plain, "Nothing has been added. Add workflows: ralphflow add GIT_URL")
		return nil
	case ad.list:
		return ad.listPins(pins)
	}
	return ad.updateAll(ctx, pins)
}

func (ad *adder) addOne(ctx context.Context, text string, pins []catalog.Pin) error {
	from, err := catalog.ParseAddress(text)
	if err != nil {
		return driver.Usagef("%w", err)
	}
	// The lock file is read from any folder of the project, in any clone.
	if from.IsFolder() && !filepath.IsAbs(from.URL) {
		if from.URL, err = filepath.Abs(from.URL); err != nil {
			return err
		}
		if from.URL, err = filepath.Rel(ad.target.Root, from.URL); err != nil {
			return err
		}
		if !from.IsFolder() { // Git would take the a of a:b for a host.
			from.URL = "./" + from.URL
		}
	}
	if ad.update {
		i := slices.IndexFunc(pins, func(pin catalog.Pin) bool { return pin.Same(from) })
		if i < 0 {
			return driver.Usagef("%s has not been added. See what has: ralphflow add --list", from)
		}
		from.Ref = cmp.Or(from.Ref, pins[i].Ref)
	}
	return ad.take(ctx, from)
}

// updateAll lets no source hold up the others.
func (ad *adder) updateAll(ctx context.Context, pins []catalog.Pin) error {
	worst := 0
	for _, pin := range pins {
		if worst = max(worst, ad.report(ad.take(ctx, pin.Address))); worst == exitInterrupted {
			break
		}
	}
	return exitCode(worst)
}

func (ad *adder) take(ctx context.Context, from catalog.Address) error {
	ad.out.Line(console.Bold, "%s", from)
	ctx, stop := interruptible(ctx)
	defer stop()
	offer, err := ad.target.Fetch(ctx, from)
	if _, invalid := mistakesIn(err); invalid {
		return driver.Usagef("%w", err)
	} else if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	plan, err := ad.target.Plan(offer)
	if err != nil {
		return err
	}
	if err := ad.show(offer, plan); err != nil {
		return err
	}
	if plan.Settled {
		ad.out.Line(console.Plain, "Up to date at %.12s.", offer.Commit)
		return nil
	}
	if err := ad.confirm(ctx); err != nil {
		return err
	}
	if err := ad.target.Apply(plan); err != nil {
		return err
	}
	ad.out.Line(console.Green, "Pinned at %.12s in %s. Check the workflows: ralphflow doctor", offer.Commit, path.Join(checkpoint.Folder, catalog.LockFile))
	return nil
}

func (ad *adder) show(offer *catalog.Offer, plan *catalog.Plan) error {
	workflows, err := ad.library.List()
	agents, agentsErr := ad.library.ListAgents()
	if err := errors.Join(err, agentsErr); err != nil {
		return err
	}
	for _, change := range plan.Changes {
		file := path.Join(checkpoint.Folder, change.File)
		if change.Action == catalog.Keep {
			ad.out.Line(console.Yellow, "keep %s, which has local edits", file)
			continue
		}
		ad.out.Line(console.Bold, "%s %s", change.Action, file)
		ad.review(change, ad.target.Review(offer, change))
		if change.Action == catalog.Add {
			ad.warnOfHidden(change.File, map[string][]workflow.Source{"workflows": workflows, "agents": agents}[path.Dir(change.File)])
		}
	}
	if len(plan.Changes) == 0 && !plan.Settled {
		ad.out.Line(console.Plain, "No file would change, only the pin.")
	}
	warnOf(ad.out, strings.Join(offer.Skipped, "\n"))
	return nil
}

func (ad *adder) review(change catalog.Change, lines []catalog.Line) {
	styles := map[string]console.Style{catalog.Unmarked: console.Plain, catalog.Fresh: console.Yellow, catalog.Gone: console.Dim}
	for _, line := range lines {
		ad.out.Line(styles[line.Mark], "%s %s", line.Mark, line.Text)
	}
	switch {
	case slices.ContainsFunc(lines, func(line catalog.Line) bool { return line.Mark == catalog.Fresh }):
		ad.out.Line(console.Plain, "  (%s is new or changed, %s is gone)", catalog.Fresh, catalog.Gone)
	case change.Action == catalog.Update && change.IsWorkflow():
		ad.out.Line(console.Plain, "  No command is new or changed. Prompts, routes and the order are not compared.")
	}
}

func (ad *adder) warnOfHidden(file string, present []workflow.Source) {
	for _, source := range present {
		if source.Name+path.Ext(file) != path.Base(file) {
			continue
		}
		hidden := relative(source.File)
		if source.Builtin {
			hidden = "the built-in " + source.Name
		}
		ad.out.Line(console.Yellow, "  ! It takes the place of %s in this project", hidden)
	}
}

func (ad *adder) confirm(ctx context.Context) error {
	if ad.yes {
		return nil
	}
	ad.out.Line(console.Plain, "Nothing runs until you start a workflow. Its prompts can then have an agent run other commands too.")
	if !ad.interactive() {
		return driver.Usagef("nothing was changed, since there is no terminal to ask on. To agree, add --yes")
	}
	// What was typed during the download is no answer to what is shown after it.
	if terminal, ok := ad.In.(*os.File); ok {
		if err := console.DiscardTypeAhead(terminal, ad.answers); err != nil {
			return err
		}
	}
	answer, err := ad.ask(ctx, "Go ahead? [y/n]")
	if err == nil && !slices.Contains([]string{"y", "yes"}, strings.ToLower(answer)) {
		return errors.New("nothing was changed")
	}
	return err
}

// addedSource is an entry of add --list --json.
type addedSource struct {
	URL    string      `json:"url"`
	Path   string      `json:"path"`
	Ref    string      `json:"ref"`
	Commit string      `json:"commit"`
	Files  []addedFile `json:"files"`
}

type addedFile struct {
	File  string `json:"file"`
	State string `json:"state"`
}

func (ad *adder) listPins(pins []catalog.Pin) error {
	var rows [][]string
	sources := []addedSource{}
	for _, pin := range pins {
		files := []addedFile{}
		for _, file := range slices.Sorted(maps.Keys(pin.Files)) {
			state, err := ad.target.State(pin, file)
			if err != nil {
				return err
			}
			files = append(files, addedFile{file, state})
			rows = append(rows, []string{file, state, fmt.Sprintf("%.12s", pin.Commit), pin.String()})
		}
		sources = append(sources, addedSource{pin.URL, pin.Path, pin.Ref, pin.Commit, files})
	}
	if ad.json {
		return ad.printJSON(map[string]any{"sources": sources})
	}
	ad.out.Table(rows)
	return nil
}
