// Package mcp lets an agent in another program start and follow runs, over the
// Model Context Protocol on standard input and output.
package mcp

import (
	"context"
	"io"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/driver"
)

const instructions = "ralphflow runs workflows whose every step is checked independently. Start one when the user asks, " +
	"then do as the result says. Only status completed is a pass. A gate is the user's to answer, never yours."

// Commands are those of the command line. Each writes to out what it would print, less
// its advice on what to type. A run is named by a prefix, which may be empty, and returned by its id.
type Commands interface {
	Project(ctx context.Context) (*driver.Project, error)
	// Start and Continue return once the run goes on in a process of its own. An order without a Definition is for the workflow that it names.
	Start(ctx context.Context, order driver.Order) (string, error)
	Continue(ctx context.Context, run string, answer driver.Answer) (string, error)
	Send(ctx context.Context, out io.Writer, run string, command driver.Command) (string, error)
	Find(ctx context.Context, run string) (*driver.Project, engine.State, error)
	Status(ctx context.Context, out io.Writer, project *driver.Project, state engine.State) artifacts.Status
	List(ctx context.Context, out io.Writer) (map[string]any, error)
	Doctor(ctx context.Context, out io.Writer, workflows []string) error
}

// Server serves one client.
type Server struct {
	Commands Commands
	Version  string
	Env      driver.Env
	// Log is told of trouble that no call is to blame for.
	Log io.Writer

	// leaving is done once the client has nothing more to say, which ends all waiting.
	leaving      context.Context
	auditWarning sync.Once
	// attended has, by desk, the mark of each conversation that has commanded a run.
	attended sync.Map
}

// Serve answers until in ends or ctx is done. Until a tool is called, it touches nothing else.
func (s *Server) Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	server := sdk.NewServer(&sdk.Implementation{Name: "ralphflow", Version: s.Version}, &sdk.ServerOptions{
		Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	var leave context.CancelFunc
	s.leaving, leave = context.WithCancel(ctx)
	defer leave()
	for _, t := range tools() {
		server.AddTool(t.Tool, func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return s.gate(ctx, t, req), nil
		})
	}
	err := server.Run(ctx, newConnection(in, out, leave))
	if ctx.Err() != nil {
		return nil
	}
	return err
}
