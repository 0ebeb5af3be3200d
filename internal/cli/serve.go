package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/serve"
)

type serveOptions struct {
	host                    string
	port                    int
	config, client          string
	logLevel                slog.Level
	logFile, requestLogFile string
	noSandbox               bool
}

func (a *app) serveCommand() *cobra.Command {
	var opts serveOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Let Codex, Claude Code or any other client use your models",
		Long: `Serve the Responses, Chat Completions and Messages APIs, and translate each request for
the model that the config routes it to. The config is reloaded when it changes.

If RALPHFLOW_SERVE_TOKEN is set, clients must send it as their API key. An address that
other machines can reach needs it.`,
		Example: `  ralphflow serve                        listen on 127.0.0.1:8787
  ralphflow serve --print-config codex   show what to put in the client's settings`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return a.serve(ctx, opts)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.host, "host", "127.0.0.1", "listen on this `ADDRESS`")
	flags.IntVar(&opts.port, "port", 8787, "listen on this `PORT`; 0 picks a free one")
	flags.StringVar(&opts.config, "config", "", "read this TOML or YAML `FILE` in place of the user's and the project's config")
	flags.Func("log-level", "log from this `LEVEL` up: debug, info (the default), warn or error", func(text string) error {
		if opts.logLevel.UnmarshalText([]byte(text)) != nil {
			return errors.New("give debug, info, warn or error")
		}
		return nil
	})
	flags.StringVar(&opts.logFile, "log-file", "", "append the log to `FILE`, as JSON Lines (default: standard error)")
	flags.StringVar(&opts.requestLogFile, "log-requests", "", "append each request's body to `FILE`, before and after translation")
	flags.BoolVar(&opts.noSandbox, "no-sandbox", false, "run JavaScript adapters inside the server, with no memory limit, to debug them")
	flags.StringVar(&opts.client, "print-config", "", "print the settings for a `CLIENT` and exit: codex, claude or opencode")
	_ = cmd.RegisterFlagCompletionFunc("print-config", cobra.FixedCompletions([]string{"codex", "claude", "opencode"}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (a *app) serve(ctx context.Context, opts serveOptions) error {
	address, err := serve.NewAddress(opts.host, opts.port, a.Env.Get)
	if err != nil {
		return driver.Usagef("%w", err)
	}
	setup, err := serve.Source{File: opts.config, ProjectRoot: a.projectRoot(ctx), Getenv: a.Env.Get}.Load()
	if err != nil {
		return driver.Usagef("%w", err)
	}
	if opts.client != "" {
		return a.printClientConfig(setup, opts.client, address)
	}
	listener, err := address.Listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	options := serve.Options{Address: address, Logger: slog.New(a.logToStderr(opts.logLevel)), Env: a.Env, NoSandbox: opts.noSandbox}
	if opts.logFile != "" {
		file, err := openLog(opts.logFile)
		if err != nil {
			return err
		}
		defer file.Close()
		// Whoever started the server still has to hear of an edit that was not taken.
		options.Logger = slog.New(slog.NewMultiHandler(slog.NewJSONHandler(file, &slog.HandlerOptions{Level: opts.logLevel}), a.logToStderr(slog.LevelError)))
	}
	if opts.requestLogFile != "" {
		file, err := openLog(opts.requestLogFile)
		if err != nil {
			return err
		}
		defer file.Close()
		options.RequestLog = file
	}
	a.out.Line(console.Green, "Listening on %s", address.URL())
	if model, err := setup.Bridge.Resolve(setup.Model); err == nil {
		a.out.Line(console.Plain, "Default model: %s/%s", model.Provider, model.Model)
	}
	a.out.Line(console.Dim, "For a client's settings, add --print-config codex, claude or opencode.")
	return serve.New(setup, options).Serve(ctx, listener)
}

// projectRoot is for a command that needs neither git nor a home.
func (a *app) projectRoot(ctx context.Context) string {
	if project, err := a.project(ctx); err == nil {
		return project.Root
	}
	dir, _ := os.Getwd()
	return cmp.Or(checkpoint.MarkedFolder(dir), dir)
}

func (a *app) printClientConfig(setup *serve.Setup, client string, address serve.Address) error {
	settings, notes, err := setup.ClientConfig(client, address)
	if err != nil {
		return driver.Usagef("%w", err)
	}
	for _, note := range notes {
		a.err.Line(console.Dim, "%s", note)
	}
	_, err = fmt.Fprint(a.Out, settings)
	return err
}

// logToStderr writes text for a person, and JSON Lines for a program.
func (a *app) logToStderr(level slog.Level) slog.Handler {
	options := &slog.HandlerOptions{Level: level}
	if console.IsTerminal(a.Err) {
		return slog.NewTextHandler(a.Err, options)
	}
	return slog.NewJSONHandler(a.Err, options)
}

// openLog makes an old file private too, since prompts go in it. It leaves a device as it is.
func openLog(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, driver.Usagef("the log cannot be written: %w", err)
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && info.Mode().Perm() != 0o600 {
		if err := file.Chmod(0o600); err != nil {
			return nil, errors.Join(driver.Usagef("the log cannot be made private: %w", err), file.Close())
		}
	}
	return file, nil
}
