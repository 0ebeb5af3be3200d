// Package notify tells people that a run has stopped, by webhook or by command.
package notify

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/proc"
)

// patience is how long all targets together may take.
const patience = 5 * time.Second

// Target is one entry under notify in the config. It has Command, Webhook or WebhookEnv.
type Target struct {
	Command             string
	Webhook, WebhookEnv string
	// Format is one of Formats, and SecretEnv names the variable with the key that signs a message.
	Format, SecretEnv string
	// Events has those of Events that it is told of.
	Events []string
}

// String names a target, and gives away no part of a URL.
func (t Target) String() string {
	switch {
	case t.Command != "":
		return "the command `" + clip.Line(t.Command, 30) + "`"
	case t.WebhookEnv != "":
		return "the " + t.Format + " webhook in $" + t.WebhookEnv
	}
	return "the " + t.Format + " webhook"
}

// Variables names those that hold the targets' secrets.
func Variables(targets []Target) (names []string) {
	for _, t := range targets {
		names = append(names, t.WebhookEnv, t.SecretEnv)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// Sender is where notifications go, and from where.
type Sender struct {
	Targets []Target
	// Project is what messages call the project.
	Project string
	// Getenv reads the variables that targets name.
	Getenv func(string) string
	// Commands run in Dir, and Env is their whole environment.
	Dir string
	Env []string

	// patience replaces the constant in tests.
	patience time.Duration
}

// Send tells every target that wants to know, all at once, and returns within seconds. It does nothing
// for a run that is running or interrupted. The error is a warning, with a line for each target that failed.
func (s Sender) Send(ctx context.Context, state engine.State) error {
	event, stopped := eventOf(state, s.Project)
	if !stopped {
		return nil
	}
	limit := cmp.Or(s.patience, patience)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("it took more than %s", limit))
	defer cancel()
	failures := make([]error, len(s.Targets))
	var sending sync.WaitGroup
	for i, target := range s.Targets {
		if !slices.Contains(target.Events, event.Event) {
			continue
		}
		send := s.post
		if target.Command != "" {
			send = s.run
		}
		sending.Go(func() {
			if err := send(ctx, target, event); err != nil {
				failures[i] = fmt.Errorf("%s was not notified: %w", target, err)
			}
		})
	}
	sending.Wait()
	return errors.Join(failures...)
}

func (s Sender) run(ctx context.Context, t Target, e event) error {
	input, err := json.Marshal(e)
	if err != nil {
		return err
	}
	shell := proc.NewScope(s.Env)
	defer shell.Close()
	result, err := shell.Run(ctx, proc.Command{Script: t.Command, Dir: s.Dir, Input: string(input) + "\n", Env: []string{
		"RALPHFLOW_EVENT=" + e.Event, "RALPHFLOW_MESSAGE=" + e.Title,
	}})
	switch {
	case err != nil:
		return cmp.Or(context.Cause(ctx), err)
	case result.ExitCode != 0:
		ending := cmp.Or(result.Signal, fmt.Sprint("exit ", result.ExitCode))
		return errors.New(strings.TrimSuffix(ending+": "+clip.Line(clip.Tail(result.Output, 200), 200), ": "))
	}
	return nil
}
