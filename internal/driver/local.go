package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/local"
	"github.com/ralphflow/ralphflow/internal/proc"
)

// localProvider stands for llama-server, unless the config has a provider by this name.
const localProvider = "local"

// resolve is the bridge's Resolve, and also knows local models.
func (s Setup) resolve(name string) (bridge.Model, error) {
	model, mapped := s.Models[name]
	if !mapped || model.Provider == "" {
		model.Provider, model.Model, _ = strings.Cut(cmp.Or(model.Model, name), "/")
	}
	if !s.isLocal(model.Provider) || model.Model == "" {
		return s.Bridge.Resolve(name)
	}
	_, err := s.findLocal(model.Model)
	return model, err
}

// HasProvider reports whether a configured model is a provider's, and neither a local one nor an agent CLI's own.
func (s Setup) HasProvider(name string) bool {
	model, _ := s.resolve(name)
	runner := map[string]string{s.CheckModel: cmp.Or(s.CheckRunner, s.Runner), s.Model: s.Runner}[name]
	return !s.isLocal(model.Provider) && (name == "" || runner == "" || !s.ownModel(engine.Worker{Runner: runner, Model: name}))
}

func (s Setup) isLocal(provider string) bool {
	_, configured := s.Providers[provider]
	return provider == localProvider && !configured
}

func (s Setup) findLocal(model string) (local.Model, error) {
	return local.Find(model, s.root, s.env.Get("HOME"))
}

// providers is where a run's routes lead while it is being driven.
type providers struct {
	byName  map[string]bridge.Provider
	routes  map[string]engine.Route
	env     Env
	servers map[string]*local.Server
	// own is nil if the servers are the project's, and outlast the run.
	own *Servers
}

// startProviders starts a server for each local model. They must be stopped, whatever the error.
func (r *Run) startProviders(ctx context.Context) error {
	p := &r.providers
	*p = providers{maps.Clone(r.setup.Providers), maps.Clone(r.state().Settings.Routes), slices.Clip(r.project.env), map[string]*local.Server{}, nil}
	pool := r.project.Servers
	if pool == nil {
		pool = NewServers(r.watchdog)
		p.own = pool
	}
	pool.keepFor(p.routes)
	names := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(p.routes)) {
		route := p.routes[name]
		if !r.setup.isLocal(route.Provider) {
			continue
		}
		if p.servers[route.Model] == nil {
			server := pool.byModel[route.Model]
			if server == nil {
				var err error
				if server, err = r.startServer(ctx, route.Model, pool.watchdog); err != nil {
					return err
				}
				pool.byModel[route.Model] = server
			}
			names[route.Model] = localProvider + strings.Repeat("_", len(p.servers))
			p.servers[route.Model], p.byName[names[route.Model]] = server, server.Provider
			p.env = append(p.env, server.Provider.APIKeyEnv+"="+server.Key)
		}
		route.Provider, route.ContextWindow = names[route.Model], cmp.Or(route.ContextWindow, p.servers[route.Model].ContextWindow)
		p.routes[name] = route
	}
	return nil
}

// startServer obeys commands from other shells meanwhile, since a download can take hours.
func (r *Run) startServer(ctx context.Context, name string, watchdog *proc.Watchdog) (server *local.Server, err error) {
	model, err := r.setup.findLocal(name)
	if err != nil {
		return nil, err
	}
	box, err := watch(r.project.inbox(r.id))
	if err != nil {
		return nil, err
	}
	defer box.Close()
	loading, stop := context.WithCancel(ctx)
	defer stop()
	ended := make(chan error)
	go func() {
		var err error
		server, err = model.Start(loading, watchdog.NewScope(r.secrets.safeEnv), func(line string) {
			r.activity(agent.Activity{Kind: agent.Tool, Text: line})
		})
		ended <- err
	}()
	for err == nil {
		select {
		case err = <-ended:
			return server, err
		case <-box.changed():
			r.project.heartbeat(r.id)
			if err = r.readInbox(ctx, &crew{}); r.state().Status != engine.Running {
				r.interrupt()
			}
		}
	}
	if stop(); <-ended == nil {
		server.Stop()
	}
	return nil, err
}

// check returns an error if a server has died, since no waiting would bring it back.
func (p *providers) check() (err error) {
	for model, server := range p.servers {
		if end := server.Err(); end != nil {
			err = errors.Join(err, fmt.Errorf("%s%s: %w", local.Prefix, model, end))
		}
	}
	return err
}

func (p *providers) stop() {
	if p.own != nil {
		p.own.Stop()
	}
}

// newBridge returns a bridge that has only the run's routes.
func (r *Run) newBridge(rules ...bridge.Rule) (*bridge.Bridge, error) {
	p := r.providers
	return bridge.New(bridge.Config{Providers: p.byName, Models: modelMap(p.routes), Rules: rules, Getenv: p.env.Get, HTTPClient: r.project.HTTPClient})
}
