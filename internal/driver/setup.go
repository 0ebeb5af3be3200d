package driver

import (
	"os/exec"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/embed"
	"github.com/ralphflow/ralphflow/internal/toolchain"
)

// Setup is a project's configuration, as it is now.
type Setup struct {
	*config.Config
	// Bridge resolves model names by that configuration.
	Bridge *bridge.Bridge
	// Embedder is nil if no embedding model is configured.
	Embedder *embed.Embedder

	root string
	env  Env
}

// Setup reads the configuration, and detects what it leaves out.
func (p *Project) Setup() (Setup, error) {
	c, err := config.Load(p.origin, p.env.Get)
	if err != nil {
		return Setup{}, UsageError{err}
	}
	if c.Commands["test"] == "" {
		if test := toolchain.DetectTest(p.Root, onPath); test != "" {
			c.Commands["test"] = test
		}
	}
	if len(c.Tests) == 0 {
		c.Tests = toolchain.TestGlobs
	}
	if p.HTTPClient != nil { // Its replies reach no other runner.
		c.Runner, c.CheckRunner, c.EmbeddingModel = "", "", ""
	}
	return p.setupOf(c)
}

func (p *Project) setupOf(c *config.Config) (Setup, error) {
	b, err := bridge.New(bridge.Config{Providers: c.Providers, Models: c.Models, Getenv: p.env.Get, HTTPClient: p.HTTPClient})
	if err != nil {
		return Setup{}, UsageError{err}
	}
	return Setup{c, b, embed.New(b, c.EmbeddingModel), p.origin, p.env}, nil
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
