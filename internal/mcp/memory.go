package mcp

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/ralphflow/ralphflow/internal/memory"
)

type searchInput struct {
	Query string `json:"query" jsonschema:"Words, a tag, or a note's key"`
	Limit int    `json:"limit,omitempty" jsonschema:"Default 5"`
}

func (in searchInput) perform(ctx context.Context, _ *Server, c *call) error {
	store, err := c.project.Memory()
	if err != nil {
		return err
	}
	found, err := store.Search(ctx, in.Query, cmp.Or(in.Limit, 5))
	if err != nil {
		return err
	}
	for _, hit := range found.Hits {
		fmt.Fprintf(&c.text, "%s (%s)\n%s\n\n", hit.Key, hit.Standing, hit.Quoted())
	}
	if len(found.Hits) == 0 {
		c.text.WriteString("No note matches.\n")
	}
	c.structured = found
	c.text.WriteString(found.Warning)
	return nil
}

type storeInput struct {
	Text string   `json:"text" jsonschema:"Markdown; the first line is its title"`
	Key  string   `json:"key,omitempty" jsonschema:"Its file's name; default: made from the text"`
	Tags []string `json:"tags,omitempty"`
}

func (in storeInput) perform(ctx context.Context, _ *Server, c *call) error {
	store, err := c.project.Memory()
	if err != nil {
		return err
	}
	note, err := store.Add(ctx, memory.Draft{Text: in.Text, Key: in.Key, Tags: in.Tags, Source: "mcp"})
	if err == nil {
		c.structured = note
		fmt.Fprintf(&c.text, "Stored as %s/%s.md, %s.", memory.Folder, note.Key, note.Standing)
	}
	return err
}

type routeInput struct {
	Task string `json:"task"`
}

func (in routeInput) perform(ctx context.Context, _ *Server, c *call) error {
	choice, err := c.project.RouteTask(ctx, in.Task)
	if err == nil {
		c.structured = choice
		c.text.WriteString(strings.Join(choice.Lines(), "\n"))
	}
	return err
}
