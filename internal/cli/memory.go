package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/memory"
)

// memoryCall is one of memory's commands, being run.
type memoryCall struct {
	*app
	store memory.Store
	json  bool
}

func (a *app) memoryCommand() *cobra.Command {
	m := &memoryCall{app: a}
	cmd := &cobra.Command{
		Use:   "memory",
		Short: "List, search, add and forget the notes that runs are reminded of",
		Long:  "When a step fails its checks and later passes them, a lesson is kept in " + memory.Folder + ".\nLater work that it bears on is reminded of it.",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.PersistentFlags().BoolVar(&m.json, "json", false, "print the result as JSON")
	add := func(use, short string, args cobra.PositionalArgs, run func(context.Context, string) error) *cobra.Command {
		sub := &cobra.Command{Use: use, Short: short, Args: args, ValidArgsFunction: cobra.NoFileCompletions, RunE: m.opened(run)}
		cmd.AddCommand(sub)
		return sub
	}
	add("list", "List the notes, and how each has fared", cobra.NoArgs, m.list)

	var limit int
	add("search QUERY…", "Find notes by key, tag, words or meaning", cobra.MinimumNArgs(1), func(ctx context.Context, query string) error {
		return m.search(ctx, query, limit)
	}).Flags().IntVar(&limit, "limit", 10, "show at most `N` notes")

	var draft memory.Draft
	flags := add("add TEXT…", "Add an unverified note; - reads it from standard input", cobra.MinimumNArgs(1), func(ctx context.Context, text string) error {
		draft.Text = text
		return m.add(ctx, draft)
	}).Flags()
	flags.StringVar(&draft.Key, "key", "", "call its file `KEY`.md, in place of a name made from the text")
	flags.StringSliceVar(&draft.Tags, "tag", nil, "give it a `TAG`; may be repeated")

	add("forget KEY", "Delete the note that a key, or the start of one, names", cobra.ExactArgs(1), m.forget)
	return cmd
}

func (m *memoryCall) opened(run func(context.Context, string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		project, err := m.project(cmd.Context())
		if err == nil {
			m.store, err = project.Memory()
		}
		if err == nil {
			err = run(cmd.Context(), strings.Join(args, " "))
		}
		if _, invalid := errors.AsType[memory.Invalid](err); invalid {
			return driver.Usagef("%w", err)
		}
		return err
	}
}

func (m *memoryCall) list(ctx context.Context, _ string) error {
	notes, problems, err := m.store.List(ctx)
	for _, problem := range problems {
		m.err.Line(console.Yellow, "Left out %s", problem)
	}
	switch {
	case err != nil:
		return err
	case m.json:
		return m.printJSON(map[string]any{"notes": append([]memory.Note{}, notes...)})
	case len(notes) == 0:
		m.out.Line(console.Plain, `No notes yet. A step that fails and later passes leaves one, as does: ralphflow memory add "your note"`)
		return nil
	}
	rows := [][]string{{"KEY", "STANDING", "EVIDENCE", "HELPED", "TITLE"}}
	for _, note := range notes {
		rows = append(rows, []string{note.Key, string(note.Standing), fmt.Sprint(len(note.Evidence)), fmt.Sprint(note.Helped, " of ", note.Shown), note.Title})
	}
	m.out.Table(rows)
	return nil
}

func (m *memoryCall) search(ctx context.Context, query string, limit int) error {
	const mostLines = 16
	found, err := m.store.Search(ctx, query, limit)
	switch {
	case err != nil:
		return err
	case m.json:
		return m.printJSON(found)
	case found.Warning != "":
		m.err.Line(console.Yellow, "%s", found.Warning)
	}
	if len(found.Hits) == 0 {
		m.out.Line(console.Plain, "No note matches.")
	}
	for _, hit := range found.Hits {
		var ways []string
		for _, match := range hit.Matched {
			ways = append(ways, string(match))
		}
		m.out.Line(console.Bold, "%s (%s; by %s)", hit.Key, hit.Standing, strings.Join(ways, ", "))
		m.out.Quote(console.Plain, hit.Text, mostLines)
	}
	return nil
}

func (m *memoryCall) add(ctx context.Context, draft memory.Draft) error {
	if draft.Text == "-" {
		text, err := io.ReadAll(io.LimitReader(m.In, memory.MaxText+1))
		if err != nil {
			return err
		}
		draft.Text = string(text)
	}
	note, err := m.store.Add(ctx, draft)
	switch {
	case err != nil:
		return err
	case m.json:
		return m.printJSON(note)
	}
	m.out.Line(console.Plain, "Added %s/%s.md", memory.Folder, note.Key)
	return nil
}

func (m *memoryCall) forget(ctx context.Context, prefix string) error {
	key, err := m.store.Forget(ctx, prefix)
	switch {
	case err != nil:
		return err
	case m.json:
		return m.printJSON(map[string]string{"forgotten": key})
	}
	m.out.Line(console.Plain, "Forgot %s", key)
	return nil
}
