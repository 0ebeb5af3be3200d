// Package config merges the settings of the environment, the project and the user.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

const defaultOutageWait = 30 * time.Minute

// Config is the settings of every layer, merged. Its maps are never nil.
type Config struct {
	Model, CheckModel string
	Providers         map[string]bridge.Provider
	// Models is the model_map.
	Models map[string]bridge.Model
	// Commands are the shell commands that workflows name with use.
	Commands map[string]string
	// Tests are doublestar globs for the project's test files.
	Tests []string
	// OutageWait is how long a run waits for a provider before it pauses.
	OutageWait time.Duration
}

// Load reads the user's file, lays the project's over it, and the RALPHFLOW_*
// variables over both. The mistakes of both files come as one Diagnostics.
func Load(projectRoot string, getenv func(string) string) (*Config, error) {
	c := &Config{
		Providers:  map[string]bridge.Provider{},
		Models:     map[string]bridge.Model{},
		Commands:   map[string]string{},
		OutageWait: defaultOutageWait,
	}
	var mistakes yamlfile.Diagnostics
	for _, dir := range []string{UserDir(getenv), filepath.Join(projectRoot, projectDir)} {
		if dir == "" {
			continue
		}
		err := c.applyFileIn(dir)
		if found, ok := errors.AsType[yamlfile.Diagnostics](err); ok {
			mistakes = append(mistakes, found...)
		} else if err != nil {
			return nil, err
		}
	}
	if len(mistakes) > 0 {
		return nil, withoutSecrets(mistakes)
	}
	c.applyEnv(getenv)
	return c, nil
}

func (c *Config) applyFileIn(dir string) error {
	for _, name := range []string{"config.yaml", "config.yml"} {
		path := filepath.Join(dir, name)
		src, err := yamlfile.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			continue
		}
		if err != nil {
			return fmt.Errorf("read config: %w", err)
		}
		f, err := yamlfile.Parse(path, src)
		if err != nil {
			return err
		}
		c.apply(f.Root())
		return f.Err()
	}
	return nil
}

func (c *Config) applyEnv(getenv func(string) string) {
	setting := func(name string) string { return strings.TrimSpace(getenv(name)) }
	c.Model = cmp.Or(setting("RALPHFLOW_MODEL"), c.Model)
	c.CheckModel = cmp.Or(setting("RALPHFLOW_CHECK_MODEL"), c.CheckModel)
	if test := setting("RALPHFLOW_TEST"); test != "" {
		c.Commands["test"] = test
	}
}
