package driver

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/runner"
	"github.com/ralphflow/ralphflow/workflow"
)

// pinModels resolves every name that the run can ask for or fall back on and has
// no route yet, so that no later edit of model_map changes who works or who judges.
func (s Setup) pinModels(definition *workflow.Workflow, settings *engine.Settings) (errs []error) {
	routes := map[string]engine.Route{}
	for _, name := range engine.Models(definition, *settings) {
		route, err := s.route(name, settings.Routes)
		if errors.Is(err, bridge.ErrNoModel) {
			err = ErrNoModel
		}
		if err != nil {
			errs = append(errs, err)
			continue
		}
		routes[name] = route
	}
	for _, owner := range slices.Sorted(maps.Keys(routes)) {
		for _, name := range routes[owner].Fallback {
			if _, done := routes[name]; done {
				continue
			}
			route, err := s.route(name, settings.Routes)
			if err != nil {
				errs = append(errs, fmt.Errorf("fallback %q of %s: %w", name, owner, err))
				continue
			}
			route.Fallback = nil // A fallback's own are not followed.
			routes[name] = route
		}
	}
	if len(routes) > 0 || len(settings.Routes) > 0 {
		settings.Routes = routes
	}
	return errs
}

// route returns where a name is pinned, or else where it leads now.
func (s Setup) route(name string, pinned map[string]engine.Route) (engine.Route, error) {
	route, ok := pinned[name]
	if !ok {
		m, err := s.resolve(name)
		if err != nil {
			return route, err
		}
		route = engine.Route{
			Provider: m.Provider, Model: m.Model, ContextWindow: m.ContextWindow, MaxOutputTokens: m.MaxOutputTokens,
			TextOnly: m.TextOnly, Fallback: m.Fallback,
		}
	}
	if route.Price = cmp.Or(route.Price, s.Price(route.Provider, route.Model)); route.Price == nil && s.isLocal(route.Provider) {
		route.Price = &engine.Price{}
	}
	return route, nil
}

// modelMap is the model_map that has only a run's routes.
func modelMap(routes map[string]engine.Route) map[string]bridge.Model {
	models := map[string]bridge.Model{}
	for name, route := range routes {
		models[name] = bridge.Model{
			Provider: route.Provider, Model: route.Model, ContextWindow: route.ContextWindow, MaxOutputTokens: route.MaxOutputTokens,
			TextOnly: route.TextOnly, Fallback: route.Fallback,
		}
	}
	return models
}

// unpriced is an error if a limit on cost could not be kept.
func unpriced(definition *workflow.Workflow, settings engine.Settings) error {
	for _, worker := range engine.Workers(definition, settings) {
		if !settings.Routed(worker) && !runner.ReportsCost(worker.Runner) {
			return fmt.Errorf("a limit on cost cannot be kept, because runner %s reports no cost. Use --max-time or --max-attempts", worker.Runner)
		}
	}
	var names []string
	for _, name := range engine.Models(definition, settings) {
		names = append(append(names, name), settings.Routes[name].Fallback...)
	}
	for _, name := range names {
		if route, ok := settings.Routes[name]; ok && route.Price == nil {
			return fmt.Errorf("a limit on cost cannot be kept, because %s/%s has no known price. Use --max-tokens, or add to the config:\n"+
				"  prices: {\"%[1]s/%[2]s\": {input: 1.00, output: 4.00}}   # US dollars per million tokens", route.Provider, route.Model)
		}
	}
	return nil
}
