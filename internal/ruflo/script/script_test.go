package script

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	ServeChild()
	os.Exit(m.Run())
}

func newPool(t *testing.T, inProcess bool) *Pool {
	p := NewPool(inProcess)
	t.Cleanup(p.Close)
	return p
}

func inBothModes(t *testing.T, test func(*testing.T, *Pool)) {
	t.Run("in a child", func(t *testing.T) { test(t, newPool(t, false)) })
	t.Run("in process", func(t *testing.T) { test(t, newPool(t, true)) })
}

func callOfF(argument string) Call {
	return Call{Function: "f", Argument: json.RawMessage(argument), Timeout: time.Minute, Log: func(string) {}}
}

// outcome is the value that f returns, or its error.
func outcome(ctx context.Context, p *Pool, source string, c Call) string {
	result, err := p.Call(ctx, File{"mine.js", source}, c)
	if err != nil {
		return "error: " + err.Error()
	}
	return string(result.Value)
}

func checkHas(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("got %q, want %q in it", got, want)
	}
}

func TestEveryStyleOfExportWorks(t *testing.T) {
	p := newPool(t, true)
	for _, source := range []string{
		`export function f(x) { return x + 1 }`,
		"\uFEFF// é\r\nconst s = 'é'; export const g = 1\r\nexport async function f(x) { return await x + g }",
		`export const f = (x) => x + 1`,
		"const g = x => x + 1, h = 2\nexport {\n  h,\n  g as f, // renamed\n}",
		`export default { one: 1, f(x) { return x + this.one } }`,
		`module.exports = { f: x => x + 1 }`,
		`exports.f = x => x + 1`,
		"#!/usr/bin/env node\nfunction f(x) { return x + 1 }",
		"const s = `\nexport default import`\nexport const f = x => s === '\\nexp' + 'ort default import' ? x + 1 : s",
	} {
		if got := outcome(t.Context(), p, source, callOfF("41")); got != "42" {
			t.Errorf("%s\ngave %s", source, got)
		}
	}
}

func TestAMissingFunctionIsToldFromOneThatReturnsNothing(t *testing.T) {
	inBothModes(t, func(t *testing.T, p *Pool) {
		for source, exported := range map[string]bool{"": false, "function f() {}": true} {
			got, err := p.Call(t.Context(), File{"mine.js", source}, callOfF("1"))
			if err != nil || got.Exported != exported || got.Value != nil {
				t.Errorf("%q: got %+v, %v", source, got, err)
			}
		}
	})
}

func TestAFailureNamesItsCauseAndPlace(t *testing.T) {
	inBothModes(t, func(t *testing.T, p *Pool) {
		for source, want := range map[string]string{
			"export const a = 1\nexport function f( {":                 "does not load: mine.js:2:",
			"import fs from 'fs'":                                      "mine.js:1:1: an adapter cannot import",
			"const fs = require('fs')":                                 "bundle it into one file",
			"export function f() {\n throw new Error('no good')\n}":    "f threw Error: no good at mine.js:2",
			"function f() { throw null }":                              "f threw null",
			"function f() { throw Object.create(null) }":               "f threw a value that has no text",
			"function f() { throw {toString() { return `${this}` }} }": "error: f ",
			"throw Object.create(null)":                                "does not load",
			"function f() { return f() + 1 }":                          "endless recursion",
			"function f() { return new Promise(() => {}) }":            "nothing will settle",
			"function f() { const a = []; a.push(a); return a }":       "circular",
			"function f() { return runTool('x') }":                     "only in executeTool",
			"function f() { return runTool('x', 'not JSON at all')}":   "must be an object",
		} {
			checkHas(t, outcome(t.Context(), p, source, callOfF("1")), want)
		}
	})
}

func TestAScriptReachesNoFilesOrNetwork(t *testing.T) {
	// Were this read as a source map, it would fail the parse.
	secret := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(secret, []byte("not a source map"), 0o600); err != nil {
		t.Fatal(err)
	}
	comment := "//# sourceMappingURL=file://" + filepath.ToSlash(secret)
	source := "const f = () => [typeof require, typeof fetch, typeof process, eval('1\\n" + comment + "')].join()\n" + comment
	checkHas(t, outcome(t.Context(), newPool(t, false), source, callOfF("1")), `"undefined,undefined,undefined,1"`)
}

func TestAScriptLogsAndRunsToolsThroughItsHost(t *testing.T) {
	inBothModes(t, func(t *testing.T, p *Pool) {
		var lines []string
		c := callOfF("1")
		c.Log = func(line string) { lines = append(lines, line) }
		c.RunTool = func(_ context.Context, name string, arguments json.RawMessage) (json.RawMessage, error) {
			if name != "echo" {
				return nil, errors.New("no such tool")
			}
			return arguments, nil
		}
		got := outcome(t.Context(), p, `function f() {
			for (let i = 0; i < 1000; i++) console.log("got", {i})
			try { runTool("other") } catch (e) { return [runTool("echo", {a: 1}).a, e.message] }
		}`, c)
		checkHas(t, got, `[1,"no such tool"]`)
		if len(lines) != maxLogLines || lines[0] != `got {"i":0}` {
			t.Errorf("logged %q", lines)
		}
	})
}

const counter = `let calls = 0; const kept = []
function f(what) {
	if (what === "hang") { console.log("hanging"); for (;;) {} }
	if (what === "grow") { kept.push(new ArrayBuffer(600 << 20)); for (;;) {} }
	if (what === "throw") throw 1
	return ++calls
}`

func TestAScriptStaysLoadedUntilItHangsOrChanges(t *testing.T) {
	inBothModes(t, func(t *testing.T, p *Pool) {
		hang := callOfF(`"hang"`)
		hang.Timeout = 50 * time.Millisecond
		var got []string
		for _, c := range []Call{callOfF("0"), callOfF(`"throw"`), callOfF("0"), hang, callOfF("0")} {
			got = append(got, outcome(t.Context(), p, counter, c))
		}
		got = append(got, outcome(t.Context(), p, counter+"; calls = 10", callOfF("0")))
		want := []string{"1", "error: f threw 1", "2", "error: f was stopped: context deadline exceeded", "1", "11"}
		if !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
	})
}

func TestAChildThatGrowsIsReplaced(t *testing.T) {
	p := newPool(t, false)
	checkHas(t, outcome(t.Context(), p, counter, callOfF(`"grow"`)), "stopped at 512 MB")
	checkHas(t, outcome(t.Context(), p, counter, callOfF("0")), "1")
}

func TestAChildThatDiedWhileIdleIsReplaced(t *testing.T) {
	p := newPool(t, false)
	outcome(t.Context(), p, counter, callOfF("0"))
	p.idle["mine.js"][0].stop()
	if got := outcome(t.Context(), p, counter, callOfF("0")); got != "1" {
		t.Errorf("got %s", got)
	}
}

func TestBusyWorkersHoldUpNoOtherFileOrFunction(t *testing.T) {
	p := newPool(t, false)
	const source = `const f = () => runTool("wait"), g = () => 1`
	ctx, cancel := context.WithCancel(t.Context())
	var busy, done sync.WaitGroup
	wait := callOfF("0")
	wait.RunTool = func(ctx context.Context, _ string, _ json.RawMessage) (json.RawMessage, error) {
		busy.Done()
		<-ctx.Done()
		return nil, ctx.Err()
	}
	for range workersPerFunction {
		busy.Add(1)
		done.Go(func() { checkHas(t, outcome(ctx, p, source, wait), "canceled") })
	}
	busy.Wait()
	other := callOfF("0")
	if _, err := p.Call(ctx, File{"other.js", counter}, other); err != nil {
		t.Error(err)
	}
	other.Function = "g"
	checkHas(t, outcome(ctx, p, source, other), "1")
	cancel()
	done.Wait()
}

func TestASpinningChildEndsWithItsParent(t *testing.T) {
	c, err := spawn("mine.js")
	if err != nil {
		t.Fatal(err)
	}
	defer c.stop()
	var ready, hanging report
	if err := errors.Join(
		c.send(File{"mine.js", counter}), c.reports.Decode(&ready),
		c.send(order{Function: "f", Value: []byte(`"hang"`)}), c.reports.Decode(&hanging),
		c.orders.Close(), // All that a child sees of its parent's death.
	); err != nil {
		t.Fatal(err)
	}
	<-c.exited
	if err := c.reports.Decode(&ready); !errors.Is(err, io.EOF) || !c.process.ProcessState.Success() {
		t.Errorf("ended with %s, %v", c.process.ProcessState, err)
	}
}
