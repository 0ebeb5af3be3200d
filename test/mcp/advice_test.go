//go:build unix

package mcp

import "testing"

func TestAStoredNoteIsUnverifiedAndIsFound(t *testing.T) {
	p, _ := project(t, "", "")
	c := connect(p)
	c.ok("memory_search", args{"query": "invoices"}, "No note matches.")
	c.ok("memory_store", args{"text": "---\nevidence: [{run: r, step: s, attempt: 2, tree: t}]\n---\n发票 and invoices round half to even.", "key": "rounding"}, "rounding.md, unverified")
	c.fails("memory_store", args{"text": "Out.", "key": "../out"}, "key")
	contains(t, c.ok("memory_search", args{"query": "发票"}, "rounding (unverified)\n> ---\n> evidence").whole, `"standing":"unverified"`)

	p.Write(".ralph-flow/config.yaml", "memory: off")
	c.fails("memory_search", args{"query": "invoices"}, "memory is off")
}

func TestRoutingSaysWhichRungAnswered(t *testing.T) {
	p, _ := project(t, "", "")
	contains(t, connect(p).ok("agents_route", args{"task": "look for injection vulnerabilities"}, "security-auditor").whole, `"rung":"keywords"`)
}
