package mcp

import (
	"context"
	"io"
	"strings"

	"github.com/ralphflow/ralphflow/internal/host"
)

// admitCaller refuses what only a host's user may decide, and offers their conversation to the run.
func (s *Server) admitCaller(ctx context.Context, c *call) error {
	c.request.Action = host.ActionOf(c.tool)
	if c.request.Action == "" {
		return nil
	}
	c.caller = host.Identify(s.Env, c.project.Root, c.client, c.request.Action, c.arguments)
	c.request.Match = c.project.Runs.Match
	fields := fieldsOf(c.arguments)
	reject, _ := fields["reject"].(string)
	c.request.Rejects = strings.TrimSpace(reject) != ""
	elsewhere := fields["worktree"] == true || c.tool == "swarm_run"
	if c.request.Action != "start" {
		prefix, _ := fields["run"].(string)
		// A call that names no run is for the tool to explain.
		if id, err := c.project.FindUnfinished(prefix); err == nil {
			project, state, err := s.Commands.Find(ctx, id)
			if err != nil {
				return err
			}
			c.request.Run, elsewhere = state, project.Worktree()
		}
	}
	if err := c.caller.Permit(c.request); err != nil || c.caller.Desk == "" || elsewhere {
		return err
	}
	c.choices.Host, c.choices.Desk = c.caller.Host, c.caller.Desk
	return s.attend(c.caller)
}

// attend keeps a conversation marked as open for as long as this process lives, which is as long as its host does.
func (s *Server) attend(caller host.Caller) error {
	mark, err := caller.Desk.Attend()
	if err != nil {
		return err
	}
	if earlier, had := s.attended.Swap(caller.Desk, mark); had {
		return earlier.(io.Closer).Close()
	}
	return nil
}
