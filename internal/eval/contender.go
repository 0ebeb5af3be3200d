package eval

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/local"
	"github.com/ralphflow/ralphflow/workflow"
)

// Contender is one way of doing the tasks.
type Contender struct {
	Name, Workflow string
	driver.Choices
}

// Flags change a suite's contenders. Zero values change nothing.
type Flags struct {
	// Workflows replace the contenders. Each contender is then tried with each model and each runner.
	Workflows, Models, Runners []string
	CheckModel, CheckRunner    string
	Budget                     workflow.Budget
}

// Apply changes the contenders as the flags say.
func (s *Suite) Apply(f Flags) error {
	if len(f.Workflows) > 0 {
		s.Contenders = nil
	}
	for _, name := range f.Workflows {
		s.Contenders = append(s.Contenders, Contender{Name: name, Workflow: name, Choices: driver.Choices{Budget: s.Budget}})
	}
	s.Contenders = multiply(s.Contenders, f.Runners, func(c *Contender) *string { return &c.Runner })
	s.Contenders = multiply(s.Contenders, f.Models, func(c *Contender) *string { return &c.Model })
	if len(s.Contenders) == 0 {
		return driver.Usagef("there is no contender. Add contenders to suite.yaml, or name a workflow: --workflow tdd")
	}
	seen := map[string]bool{}
	for i := range s.Contenders {
		c := &s.Contenders[i]
		if seen[c.Name] {
			return driver.Usagef("the contender %q is given twice. To run it more than once, use --repeat", c.Name)
		}
		seen[c.Name] = true
		c.Model, c.CheckModel = anchor(c.Model), anchor(cmp.Or(f.CheckModel, c.CheckModel))
		c.CheckRunner, c.Budget = cmp.Or(f.CheckRunner, c.CheckRunner), overlay(c.Budget, f.Budget)
	}
	return nil
}

func multiply(contenders []Contender, values []string, field func(*Contender) *string) (product []Contender) {
	if len(values) == 0 {
		return contenders
	}
	for _, value := range values {
		for _, c := range contenders {
			*field(&c), c.Name = value, c.Name+" "+value
			product = append(product, c)
		}
	}
	return product
}

// anchor makes the path of a local model absolute, since a trial has a folder of its own.
func anchor(model string) string {
	if path, isLocal := strings.CutPrefix(model, local.Prefix); isLocal && strings.HasSuffix(path, ".gguf") && !strings.HasPrefix(path, "~") {
		if path, err := filepath.Abs(path); err == nil {
			return local.Prefix + path
		}
	}
	return model
}

func overlay(base, top workflow.Budget) workflow.Budget {
	return workflow.Budget{
		Attempts: cmp.Or(top.Attempts, base.Attempts), Time: cmp.Or(top.Time, base.Time),
		Tokens: cmp.Or(top.Tokens, base.Tokens), Cost: cmp.Or(top.Cost, base.Cost),
	}
}

// entrant is a contender that is known to be able to start.
type entrant struct {
	Contender
	source     workflow.Source
	definition *workflow.Workflow
	// hash covers all that a run would be frozen with, so also what a model's name stands for.
	hash string
}

// CheckWorkflow finds what is wrong with a contender's workflow on any machine. It needs no model and no key.
func (s *Suite) CheckWorkflow(c Contender) error {
	_, err := s.load(c)
	return err
}

// load looks in the suite and among the built-ins, and not among the user's workflows: a suite means the same to everybody.
func (s *Suite) load(c Contender) (e entrant, err error) {
	library := workflow.Library{Dirs: []string{filepath.Join(s.Dir, "workflows")}, AgentDirs: []string{filepath.Join(s.Dir, "agents")}}
	e.Contender = c
	if e.source, err = library.Find(c.Workflow); err != nil {
		return e, err
	}
	if e.definition, err = library.Load(e.source); err != nil {
		return e, err
	}
	for _, w := range append(slices.Collect(maps.Values(e.definition.Children)), e.definition) {
		if len(w.ManualPhase)+len(w.ManualStep) > 0 {
			return e, errors.New("its workflow waits for approval, and nobody attends a trial. Use a copy without manual_phase and manual_step")
		}
	}
	return e, nil
}

func (s *Suite) enter(c Contender, setup driver.Setup) (entrant, error) {
	e, err := s.load(c)
	if err != nil {
		return e, err
	}
	c.Test = "the task's"
	settings, problems := setup.Settings(e.definition, c.Choices)
	if len(problems) > 0 {
		return e, errors.Join(problems...)
	}
	e.hash, err = hash(e.definition, settings)
	return e, err
}

func hash(values ...any) (string, error) {
	sum := sha256.New()
	err := json.NewEncoder(sum).Encode(values)
	return fmt.Sprintf("%.8x", sum.Sum(nil)), err
}
