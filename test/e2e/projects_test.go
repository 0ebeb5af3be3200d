//go:build e2e

// These tests need programs beyond Go and git.
package e2e

import (
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/test/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestTDDCompletesOnANewProjectWithItsDetectedTests(t *testing.T) {
	for name, c := range map[string]struct{ manifest, content, script, detected string }{
		"go": {"go.mod", "module m\n\ngo 1.21\n", `
			do write m_test.go package m\nimport "testing"\nfunc TestTwice(t *testing.T) { if Twice(3) != 6 { t.Fatal() } }
			do done
			do write m.go package m\nfunc Twice(n int) int { return n + 2 }
			do done
			do write m.go package m\nfunc Twice(n int) int { return n * 2 }`, "go test ./..."},
		"node": {"package.json", `{"type": "module", "scripts": {"test": "node --test"}}`, `
			do write m.test.js import test from "node:test"; import assert from "node:assert"; import {twice} from "./m.js"; test("twice", () => assert.equal(twice(3), 6))
			do done
			do write m.js export const twice = n => n + 2
			do done
			do write m.js export const twice = n => n * 2`, "npm test"},
	} {
		t.Run(name, func(t *testing.T) {
			model := &rig.Model{}
			model.Load(c.script + "\ndo* done\ncheck* pass")
			server := httptest.NewServer(model)
			defer server.Close()
			p := rig.NewProject(t, server.URL)
			p.Write(c.manifest, c.content)
			p.Run("git", "init", "-q")
			out := p.Run("ralphflow", "start", "tdd", "add twice")
			for _, want := range []string{"Tests:  " + c.detected, "green failed (1 of 5)", "Completed"} {
				if !strings.Contains(out, want) {
					t.Errorf("no %q in:\n%s", want, out)
				}
			}
			p.Run("sh", "-c", c.detected)
		})
	}
}
