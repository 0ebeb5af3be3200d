package workflow

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

// Routes say where a run goes next: by the first whose condition holds. The last has none.
type Routes []Route

// Route leads to a step, or to Done.
type Route struct {
	// When is an expr-lang expression over Facts. An empty one always holds.
	When string `json:"when,omitempty"`
	// To is the id of a step of the same workflow, or Done.
	To string `json:"to"`
}

// MarshalJSON writes a lone route as its target.
func (r Routes) MarshalJSON() ([]byte, error) {
	if len(r) == 1 && r[0].When == "" {
		return json.Marshal(r[0].To)
	}
	return json.Marshal([]Route(r))
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (r *Routes) UnmarshalJSON(data []byte) error {
	if !bytes.HasPrefix(data, []byte(`"`)) {
		return json.Unmarshal(data, (*[]Route)(r))
	}
	*r = Routes{{}}
	return json.Unmarshal(data, &(*r)[0].To)
}

// Facts are what a condition can see.
type Facts struct {
	// Task is the run's, and Item that of the nearest for_each, if any.
	Task, Item string
	// Vars has the values of the workflow's vars.
	Vars map[string]string
	// Outputs returns those of the step with an id, or nil if it has not run. It must be set if any step has outputs.
	Outputs func(id string) Values
	// FailCount and Reason are those of the step that has just been judged.
	FailCount int
	Reason    string
}

// Choose returns where the routes of one of w's steps lead: a step's id, or Done.
// It depends on nothing but its arguments, and fails if a condition cannot be
// evaluated. The engine calls it for every run.
func (w *Workflow) Choose(routes Routes, facts Facts) (string, error) {
	for _, route := range routes {
		holds := route.When == ""
		if !holds {
			var err error
			if holds, err = newScope(w).holds(route.When, facts); err != nil {
				return "", fmt.Errorf("`when: %s`: %w", route.When, err)
			}
		}
		if holds {
			return route.To, nil
		}
	}
	return "", fmt.Errorf("none of the %d routes applies", len(routes))
}

// readRoutes reads a target or a list of routes, and has each target checked.
func readRoutes(v yamlfile.Value, fallback string, scope *scope, check func(at yamlfile.Value, target string)) Routes {
	if !v.IsList() && !v.IsMap() {
		if v.Blank() {
			return Routes{{To: fallback}}
		}
		check(v, v.Word())
		return Routes{{To: v.Word()}}
	}
	var routes Routes
	for i, item := range v.Items() {
		if i > 0 && routes[i-1].When == "" {
			item.Fail("this route is never reached", "the one before has no when, so it always applies; put that one last")
		}
		routes = append(routes, readRoute(item, scope, check))
	}
	if len(routes) == 0 || routes[len(routes)-1].When != "" {
		v.Fail("the routes have no default", "end the list with one that has no when, as in `- {to: "+fallback+"}`")
	}
	return routes
}

func readRoute(v yamlfile.Value, scope *scope, check func(at yamlfile.Value, target string)) Route {
	route, target := Route{}, v
	if v.IsMap() {
		o := v.Object(routeSchema)
		if target, route.When = o.Get("to"), o.Get("when").Word(); !o.Get("when").Absent() {
			scope.checkCondition(o.Get("when"))
		}
	}
	if route.To = target.Word(); target.Blank() {
		v.Fail("the route leads nowhere", "name a step with to, as in `{when: fail_count > 1, to: plan}`")
	} else {
		check(target, route.To)
	}
	return route
}
