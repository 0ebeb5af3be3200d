package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/lint"
	"github.com/ralphflow/ralphflow/workflow"
)

// The levels of a finding.
const (
	levelOK      = "ok"
	levelWarning = "warning"
	levelError   = "error"
)

// finding is a line of doctor's, as --json gives it.
type finding struct {
	Level   string `json:"level"`
	Message string `json:"message"`
	lint.Warning
	Diagnostics workflow.Diagnostics `json:"diagnostics,omitempty"`
}

// checkup is what doctor has found so far.
type checkup struct {
	screen   *console.Screen
	findings []finding
	mistakes bool
	warnings []error
}

// checkUp shows what examine finds as it goes, or as JSON at the end.
func (a *app) checkUp(asJSON bool, examine func(*checkup) error) error {
	if !asJSON {
		return examine(&checkup{screen: a.out})
	}
	c := &checkup{screen: console.NewScreen(io.Discard, a.Env.Get)}
	err := examine(c)
	if _, said := errors.AsType[exitCode](err); err != nil && !said {
		c.fail("doctor could not finish", err)
	}
	if err := a.printJSON(map[string]any{"ok": err == nil, "findings": c.findings}); err != nil {
		return err
	}
	return err
}

func (c *checkup) record(level, format string, args ...any) {
	c.findings = append(c.findings, finding{Level: level, Message: fmt.Sprintf(format, args...)})
}

func (c *checkup) ok(format string, args ...any) {
	c.record(levelOK, format, args...)
	c.screen.Line(console.Green, "✓ "+format, args...)
}

func (c *checkup) caution(text string) {
	c.record(levelWarning, "%s", text)
	c.screen.Line(console.Yellow, "! %s", strings.ReplaceAll(text, "\n", "\n  "))
}

func (c *checkup) fail(subject string, err error) {
	c.mistakes = true
	c.record(levelError, "%s: %s", subject, err)
	c.findings[len(c.findings)-1].Diagnostics, _ = mistakesIn(err)
	c.screen.Line(console.Red, "✗ %s", subject)
	c.screen.Line(console.Plain, "%s", err)
}

// warn says each problem once, however many workflows share it.
func (c *checkup) warn() {
	said := map[string]bool{}
	for _, problem := range c.warnings {
		if text := problem.Error(); !said[text] {
			said[text] = true
			c.caution(text)
			c.findings[len(c.findings)-1].Warning, _ = errors.AsType[lint.Warning](problem)
		}
	}
}
