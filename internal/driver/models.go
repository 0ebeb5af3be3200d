package driver

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/price"
	"github.com/ralphflow/ralphflow/workflow"
)

// pinModels resolves every name that the run can ask for and has no route yet,
// so that no later edit of model_map changes who works or who judges.
func (s Setup) pinModels(definition *workflow.Workflow, settings *engine.Settings) (errs []error) {
	routes := map[string]engine.Route{}
	for _, name := range engine.Models(definition, *settings) {
		if route, pinned := settings.Routes[name]; pinned {
			route.Price = cmp.Or(route.Price, s.price(route.Provider, route.Model))
			routes[name] = route
			continue
		}
		m, err := s.Bridge.Resolve(name)
		if errors.Is(err, bridge.ErrNoModel) {
			err = ErrNoModel
		}
		if err != nil {
			errs = append(errs, err)
			continue
		}
		if name == "" {
			name = m.Provider + "/" + m.Model
			settings.Model = name
		}
		routes[name] = engine.Route{
			Provider: m.Provider, Model: m.Model, ContextWindow: m.ContextWindow, MaxOutputTokens: m.MaxOutputTokens, Price: s.price(m.Provider, m.Model),
		}
	}
	settings.Routes = routes
	return errs
}

func (s Setup) price(provider, model string) *engine.Price {
	known, ok := s.Prices[provider+"/"+model]
	if !ok {
		known, ok = price.Lookup(provider, model)
	}
	if !ok {
		return nil
	}
	return new(engine.Price(known))
}

// unpriced is an error if a limit on cost could not be kept.
func unpriced(definition *workflow.Workflow, settings engine.Settings) error {
	for _, name := range engine.Models(definition, settings) {
		if route, ok := settings.Routes[name]; ok && route.Price == nil {
			return fmt.Errorf("a limit on cost cannot be kept, because %s/%s has no known price. Use --max-tokens, or add to the config:\n"+
				"  prices: {\"%[1]s/%[2]s\": {input: 1.00, output: 4.00}}   # US dollars per million tokens", route.Provider, route.Model)
		}
	}
	return nil
}
