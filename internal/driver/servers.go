package driver

import (
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/local"
	"github.com/ralphflow/ralphflow/internal/proc"
)

// Servers keeps local models loaded for runs that follow one another.
type Servers struct {
	watchdog *proc.Watchdog
	byModel  map[string]*local.Server
}

// NewServers returns an empty set, whose servers will die with the watchdog's owner.
func NewServers(watchdog *proc.Watchdog) *Servers {
	return &Servers{watchdog, map[string]*local.Server{}}
}

// Stop ends them all.
func (s *Servers) Stop() { s.keepFor(nil) }

// keepFor frees the memory of the models that the routes do not lead to, and forgets servers that have died.
func (s *Servers) keepFor(routes map[string]engine.Route) {
	wanted := map[string]bool{}
	for _, route := range routes {
		wanted[route.Model] = true
	}
	for model, server := range s.byModel {
		if !wanted[model] || server.Err() != nil {
			server.Stop()
			delete(s.byModel, model)
		}
	}
}
