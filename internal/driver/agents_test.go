package driver

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestASuggestionComesFromSoundFilesOnly(t *testing.T) {
	root := t.TempDir()
	p, agents := &Project{Root: root, origin: root}, filepath.Join(root, ".ralph-flow", "agents")
	const prompt = "write a failing test for slugs"
	if s := p.Suggest(t.Context(), prompt); s.Agent == nil || s.Agent.Agent != "tester" || s.Workflow == nil || s.Workflow.Name != "tdd" {
		t.Errorf("got %q", s)
	}
	if err := errors.Join(os.MkdirAll(agents, 0o700), os.WriteFile(filepath.Join(agents, "tester.md"), nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	if s := p.Suggest(t.Context(), prompt); s.Agent != nil || s.Workflow == nil {
		t.Errorf("with a broken agent: got %q", s)
	}
}

func TestEachBuiltInIsDescribedInItsFirstParagraph(t *testing.T) {
	p := &Project{origin: t.TempDir()}
	sources, _ := p.Library().List()
	for _, source := range sources {
		definition, err := p.Library().Load(source)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := p.descriptionOf(source); got == "" || got != definition.Description {
			t.Errorf("%s: got %q, %v", source.Name, got, err)
		}
	}
}
