//go:build e2e

// Package browser tests `ralphflow ui` in headless Chromium. Each test sets up
// a project and a scripted model, and a script beside it plays the person.
package browser

import (
	"net/http/httptest"
	"testing"

	"github.com/ralphflow/ralphflow/test/internal/browser"
	"github.com/ralphflow/ralphflow/test/internal/rig"
)

func TestMain(m *testing.M) { browser.Main(m) }

// newProject returns an empty repository, whose model follows a rig.Model script.
func newProject(tb testing.TB, script string) (*rig.Project, *rig.Model) {
	model := &rig.Model{}
	model.Load(script)
	server := httptest.NewServer(model)
	tb.Cleanup(server.Close)
	p := rig.NewProject(tb, server.URL)
	p.Run("git", "init", "-q")
	return p, model
}
