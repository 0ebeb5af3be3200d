// Package config merges the settings of the environment, the project and the user.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/internal/notify"
	"github.com/ralphflow/ralphflow/internal/price"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

const (
	defaultOutageWait        = 30 * time.Minute
	defaultRunnerIdleTimeout = 15 * time.Minute
	defaultKeepCheckpoints   = 20
)

// Config is the settings of every layer, merged. Its maps are never nil.
type Config struct {
	Model, CheckModel   string
	Runner, CheckRunner string
	// EmbeddingModel finds texts by meaning. It is optional.
	EmbeddingModel string
	// NoMemory is `memory: off`.
	NoMemory bool
	// Runners has the program and arguments of each of the user's own runners.
	Runners map[string][]string
	// RunnerIdleTimeout is how long an agent CLI may go without progress.
	RunnerIdleTimeout time.Duration
	Providers         map[string]bridge.Provider
	// Models is the model_map.
	Models map[string]bridge.Model
	// Rules and Overflow are for the requests that serve takes.
	Rules    []bridge.Rule
	Overflow string
	// Commands are the shell commands that workflows name with use.
	Commands map[string]string
	// Tests are doublestar globs for the project's test files.
	Tests []string
	// OutageWait is how long a run waits for a provider before it pauses.
	OutageWait time.Duration
	// Sandbox is SandboxAuto, SandboxOff or SandboxRequired.
	Sandbox string
	// Writable has the absolute paths, from every layer, that the sandbox also opens for writing.
	Writable []string
	// PassEnv names, from every layer, the provider key variables that commands may see.
	PassEnv []string
	// WorktreeSetup is a shell command that prepares a new worktree.
	WorktreeSetup string
	// KeepCheckpoints is how many old runs keep their checkpoints.
	KeepCheckpoints int
	// Prices, by provider/model, come before the built-in table.
	Prices map[string]price.Price
	Ruflo  Ruflo
	Policy Policy
	// Notify has the targets of every layer.
	Notify []notify.Target
}

// Load reads the user's file, lays the project's over it, and the RALPHFLOW_*
// variables over both. The mistakes of both files come as one Diagnostics.
func Load(projectRoot string, getenv func(string) string) (*Config, error) {
	var paths []string
	for _, names := range layers(projectRoot, getenv) {
		if i := slices.IndexFunc(names, present); i >= 0 {
			paths = append(paths, names[i])
		}
	}
	return read(paths, projectRoot, getenv)
}

// LoadFile reads one file, TOML or YAML by its extension, in place of those that Load reads.
func LoadFile(path string, getenv func(string) string) (*Config, error) {
	if _, known := parsers[strings.ToLower(filepath.Ext(path))]; !known {
		return nil, fmt.Errorf("the name of a config file must end in .toml, .yaml or .yml, and %s does not", path)
	}
	return read([]string{path}, filepath.Dir(path), getenv)
}

// Files returns every file that Load would read if it were there.
func Files(projectRoot string, getenv func(string) string) []string {
	return slices.Concat(layers(projectRoot, getenv)...)
}

// layers returns the names that each file may have, weakest file first.
func layers(projectRoot string, getenv func(string) string) (names [][]string) {
	for _, dir := range []string{UserDir(getenv), filepath.Join(projectRoot, projectDir)} {
		if dir != "" {
			names = append(names, []string{filepath.Join(dir, "config.yaml"), filepath.Join(dir, "config.yml")})
		}
	}
	return names
}

// present takes a file that cannot be looked at for one that is there, so that it is reported.
func present(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}

func read(paths []string, projectRoot string, getenv func(string) string) (*Config, error) {
	c := &Config{
		Providers:         map[string]bridge.Provider{},
		Models:            map[string]bridge.Model{},
		Runners:           map[string][]string{},
		Commands:          map[string]string{},
		Prices:            map[string]price.Price{},
		OutageWait:        defaultOutageWait,
		RunnerIdleTimeout: defaultRunnerIdleTimeout,
		Sandbox:           SandboxAuto,
		KeepCheckpoints:   defaultKeepCheckpoints,
	}
	absoluteRoot, err := filepath.Abs(projectRoot)
	if err != nil {
		return nil, fmt.Errorf("find the project: %w", err)
	}
	from := origins{project: absoluteRoot, home: getenv("HOME")}
	var mistakes yamlfile.Diagnostics
	for _, path := range paths {
		err := c.applyFile(path, from)
		if found, ok := errors.AsType[yamlfile.Diagnostics](err); ok {
			mistakes = append(mistakes, found...)
		} else if err != nil {
			return nil, err
		}
	}
	if len(mistakes) > 0 {
		return nil, withoutSecrets(mistakes)
	}
	if err := c.applyEnv(getenv); err != nil {
		return nil, err
	}
	return c, nil
}

var parsers = map[string]func(name string, src []byte) (*yamlfile.File, error){
	".yaml": yamlfile.Parse, ".yml": yamlfile.Parse, ".toml": yamlfile.ParseTOML,
}

func (c *Config) applyFile(path string, from origins) error {
	src, err := yamlfile.ReadFile(path)
	if err != nil {
		return fmt.Errorf("read config: %w", err)
	}
	f, err := parsers[strings.ToLower(filepath.Ext(path))](path, src)
	if err != nil {
		return err
	}
	c.apply(f.Root(), from)
	return f.Err()
}

func (c *Config) applyEnv(getenv func(string) string) error {
	setting := func(name string) string { return strings.TrimSpace(getenv(name)) }
	c.Model = cmp.Or(setting("RALPHFLOW_MODEL"), c.Model)
	c.CheckModel = cmp.Or(setting("RALPHFLOW_CHECK_MODEL"), c.CheckModel)
	c.EmbeddingModel = cmp.Or(setting("RALPHFLOW_EMBEDDING_MODEL"), c.EmbeddingModel)
	runner, checkRunner := setting("RALPHFLOW_RUNNER"), setting("RALPHFLOW_CHECK_RUNNER")
	if err := errors.Join(CheckRunnerName("RALPHFLOW_RUNNER", runner, false), CheckRunnerName("RALPHFLOW_CHECK_RUNNER", checkRunner, true)); err != nil {
		return err
	}
	c.Runner, c.CheckRunner = cmp.Or(runner, c.Runner), cmp.Or(checkRunner, c.CheckRunner)
	if test := setting("RALPHFLOW_TEST"); test != "" {
		c.Commands["test"] = test
	}
	if text := setting("RALPHFLOW_SANDBOX"); text != "" {
		var valid bool
		if c.Sandbox, valid = sandboxMode(text); !valid {
			return fmt.Errorf("RALPHFLOW_SANDBOX is %s, and must be auto, off or required", yamlfile.Quote(text))
		}
	}
	return nil
}
