// Package web is `ralphflow ui`: a page that shows a project's runs and commands them.
// Its HTTP routes are the page's own, and no API.
package web

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/ralphflow/ralphflow/internal/driver"
)

// Commands are those of the command line. Start and Continue return once the run goes on in a process of its own.
type Commands interface {
	Start(ctx context.Context, order driver.Order) (string, error)
	Continue(ctx context.Context, run string, answer driver.Answer) (string, error)
	Send(ctx context.Context, out io.Writer, run string, command driver.Command) (string, error)
}

// Server serves one project.
type Server struct {
	project  *driver.Project
	commands Commands
	folds    *folds
	token    string
	// ticket can be exchanged for the token once.
	ticket atomic.Pointer[string]
}

// New returns a Server with a token of its own.
func New(project *driver.Project, commands Commands) *Server {
	return &Server{project: project, commands: commands, folds: newFolds(project), token: rand.Text()}
}

// URL opens the page. The token is in the fragment, which a browser sends to no one.
func (s *Server) URL(address net.Addr) string {
	return "http://" + address.String() + "/#token=" + s.token
}

// OneTimeURL opens the page once. It is for a browser's command line, which other processes can read.
func (s *Server) OneTimeURL(address net.Addr) string {
	ticket := rand.Text()
	s.ticket.Store(&ticket)
	return "http://" + address.String() + "/#ticket=" + ticket
}

// Serve answers until ctx is done.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler: s.Handler(), ReadHeaderTimeout: 10 * time.Second,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
