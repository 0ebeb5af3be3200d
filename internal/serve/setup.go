package serve

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/ruflo"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

// Source is where the configuration comes from.
type Source struct {
	// File, if set, is read in place of the user's and the project's files.
	File        string
	ProjectRoot string
	Getenv      func(string) string
}

// Setup is a configuration that can be served. It never changes.
type Setup struct {
	*config.Config
	Bridge *bridge.Bridge

	source Source
	// contents is what the files held just before they were read.
	contents string
	// Warnings are for the models that cannot be used, where others can.
	Warnings []error
}

// Load reads the configuration. One with no model that can be used is an error.
func (s Source) Load() (*Setup, error) {
	setup := &Setup{source: s, contents: s.contents()}
	var err error
	if s.File != "" {
		setup.Config, err = config.LoadFile(s.File, s.Getenv)
	} else {
		setup.Config, err = config.Load(s.ProjectRoot, s.Getenv)
	}
	if err != nil {
		return nil, err
	}
	if setup.Bridge, err = bridge.New(setup.Routing(s.Getenv)); err != nil {
		return nil, err
	}
	if err := setup.checkModels(); err != nil {
		return nil, err
	}
	return setup, nil
}

func (s *Setup) checkModels() error {
	_, noDefault := s.Bridge.Resolve(s.Model)
	if noDefault != nil && s.Model != "" {
		return fmt.Errorf("the default model, %s, cannot be used: %w", s.Model, noDefault)
	}
	usable := !errors.Is(noDefault, bridge.ErrNoModel)
	for _, name := range s.RoutedModels() {
		if _, err := s.Bridge.Resolve(name); err != nil {
			s.Warnings = append(s.Warnings, fmt.Errorf("%s cannot be used: %w", name, err))
		} else {
			usable = true
		}
	}
	if !usable {
		return errors.Join(append(s.Warnings, noDefault)...)
	}
	if noDefault != nil {
		s.Warnings = append(s.Warnings, errors.New("there is no default model, so clients must name one that is served here: set model in the config, or RALPHFLOW_MODEL"))
	}
	return nil
}

// newlyUnusable is an error if an edit names a model that cannot be used. The
// environment is fixed, so nothing but another edit could mend that.
func (s *Setup) newlyUnusable(before *Setup) error {
	var errs []error
	for _, name := range s.RoutedModels() {
		_, earlier := before.Bridge.Resolve(name)
		if _, err := s.Bridge.Resolve(name); err != nil && (earlier == nil || !slices.Contains(before.RoutedModels(), name)) {
			errs = append(errs, fmt.Errorf("%s cannot be used: %w", name, err))
		}
	}
	return errors.Join(errs...)
}

func (s *Setup) rufloSettings() ruflo.Settings {
	settings := ruflo.Settings{Ruflo: s.Ruflo, SecretVariables: append(s.Bridge.KeyVariables(), config.TokenVariable)}
	if model, err := s.Bridge.Resolve(s.Model); err == nil {
		settings.DefaultModel = model.Provider + "/" + model.Model
	}
	return settings
}

func (s Source) files() []string {
	if s.File != "" {
		return []string{s.File}
	}
	return config.Files(s.ProjectRoot, s.Getenv)
}

// contents differs whenever a file has been changed, made or removed.
func (s Source) contents() string {
	var all strings.Builder
	for _, path := range s.files() {
		data, err := yamlfile.ReadFile(path)
		fmt.Fprintf(&all, "%v %d %s", err, len(data), data)
	}
	return all.String()
}
