package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os/exec"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/host"
	"github.com/ralphflow/ralphflow/internal/web"
)

func (a *app) uiCommand() *cobra.Command {
	var port uint16
	var noOpen bool
	cmd := &cobra.Command{
		Use:   "ui",
		Short: "Watch, steer and start runs, and edit workflows, in a browser",
		Long: `Serve this project's page on 127.0.0.1, print its URL and open it. The URL holds a token,
which is new each time: whoever has it can run commands as you. Runs go on when this ends.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return a.ui(ctx, port, !noOpen)
		},
	}
	cmd.Flags().Uint16Var(&port, "port", 0, "listen on this `PORT`; 0, the default, picks a free one")
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "print the URL, and open no browser")
	return cmd
}

func (a *app) ui(ctx context.Context, port uint16, open bool) error {
	project, err := a.project(ctx)
	if err != nil {
		return err
	}
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: int(port)})
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("port %d is in use. Choose another, or leave out --port for any that is free", port)
	} else if err != nil {
		return fmt.Errorf("%w. Choose another --port", err)
	}
	defer listener.Close()
	server := web.New(project, webCommands{sharedCommands{app: a}})
	a.out.Line(console.Plain, "%s", server.URL(listener.Addr()))
	a.err.Line(console.Dim, "Ctrl-C stops this page. Runs go on without it.")
	if open {
		go a.openBrowser(server.OneTimeURL(listener.Addr()))
	}
	return server.Serve(ctx, listener)
}

func (a *app) openBrowser(url string) {
	opener := "xdg-open"
	if runtime.GOOS == "darwin" {
		opener = "open"
	}
	cmd := exec.Command(opener, url)
	cmd.Env, cmd.SysProcAttr = a.Env, ownSession() // Ctrl-C here must not close the browser.
	if err := cmd.Run(); err != nil {
		a.err.Line(console.Yellow, "No browser was opened (%s). Open the URL yourself.", err)
	}
}

// webCommands hold a page to the rules of the shell that started its server: an agent
// that starts one, and so has the token, can decide no more through it than by typing.
type webCommands struct{ sharedCommands }

func (c webCommands) Continue(ctx context.Context, run string, answer driver.Answer) (string, error) {
	if err := c.app.refuseAgent(host.Request{Action: "continue", Rejects: answer.Reject != "", Run: answer.Seen}); err != nil {
		return "", err
	}
	return c.sharedCommands.Continue(ctx, run, answer)
}

func (c webCommands) Send(ctx context.Context, out io.Writer, run string, command driver.Command) (string, error) {
	if err := c.app.refuseAgentsCommand(ctx, run, command); err != nil {
		return "", err
	}
	return c.sharedCommands.Send(ctx, out, run, command)
}
