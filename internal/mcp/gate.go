package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/host"
)

// call is one use of a tool.
type call struct {
	tool      string
	arguments json.RawMessage
	// client is the name that the client gave itself, or empty.
	client  string
	project *driver.Project

	// caller and request are set for a call that changes a run.
	caller  host.Caller
	request host.Request
	// choices is what admit decided for a start or a continue.
	choices driver.Choices
	// text is the result for a model, and structured the result for a program.
	text       strings.Builder
	structured any
	// run is the id of the run that the call turned out to be about.
	run string
}

// gate is the only way to a tool, and the only way back.
func (s *Server) gate(ctx context.Context, t tool, req *sdk.CallToolRequest) *sdk.CallToolResult {
	began := time.Now()
	c := &call{tool: t.Name, arguments: req.Params.Arguments}
	if info := req.ClientInfo(); info != nil {
		c.client = info.Name
	}
	var err error
	if c.project, err = s.Commands.Project(ctx); err != nil {
		return c.result(err, func(text string) string { return text }, config.Policy{}.MaxResultBytes())
	}
	outcome := refused
	policy, redact, err := c.project.Policy()
	if err != nil {
		err = fmt.Errorf("no tool works until the config is put right, because it holds the policy:\n%w", err)
	} else if err = s.admit(ctx, c, policy); err == nil {
		if outcome, err = succeeded, t.call(ctx, s, c); errors.Is(err, driver.ErrInsider) {
			outcome = refused
		} else if err != nil {
			outcome = failed
		} else {
			c.caller.Obeyed(c.request)
		}
	}
	s.audit(c, began, outcome, err, redact)
	return c.result(err, redact, policy.MaxResultBytes())
}

// commandFor names the command that does what a tool does.
func commandFor(tool string) string {
	others := map[string]string{"swarm_run": "start", "memory_search": "memory search", "memory_store": "memory add", "agents_route": "agents route"}
	return cmp.Or(others[tool], strings.TrimPrefix(tool, "ralphflow_"))
}

// admit decides whether a call may be made. What it sets in c.choices wins over the arguments.
func (s *Server) admit(ctx context.Context, c *call, policy config.Policy) error {
	if setting := policy.RefusedBy(c.tool); setting != "" {
		return fmt.Errorf("%s in the config refuses %s. Do not work around this: tell the user, who can run `ralphflow %s`",
			setting, c.tool, commandFor(c.tool))
	}
	return s.admitCaller(ctx, c)
}
