package config

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

// The values of Config.Sandbox.
const (
	SandboxAuto     = "auto"
	SandboxOff      = "off"
	SandboxRequired = "required"
)

const sandboxHint = "auto uses a sandbox where there is one, and required refuses to run without"

// sandboxMode takes false and no for off, since YAML tools rewrite one as the other.
func sandboxMode(text string) (mode string, valid bool) {
	switch mode = strings.ToLower(text); mode {
	case "false", "no":
		return SandboxOff, true
	case SandboxAuto, SandboxOff, SandboxRequired:
		return mode, true
	}
	return "", false
}

// applySandbox reads what commands may write to and see.
func (c *Config) applySandbox(top yamlfile.Object, from origins) {
	if v := top.Get("sandbox"); !v.Absent() {
		var valid bool
		if v.IsScalar() {
			c.Sandbox, valid = sandboxMode(v.Word())
		}
		if !valid {
			v.Mismatch("auto, off or required", sandboxHint)
		}
	}
	for _, item := range top.Get("writable").Items() {
		c.Writable = appendNew(c.Writable, from.readPath(item))
	}
	for _, item := range top.Get("pass_env").Items() {
		if !isVariableName(item) {
			item.Fail("pass_env must list names of variables, without $", passEnvHint)
			continue
		}
		c.PassEnv = appendNew(c.PassEnv, item.Word())
	}
}

// origins are the folders that a written path can start from.
type origins struct{ project, home string }

func (from origins) readPath(v yamlfile.Value) string {
	path := v.Word()
	first, rest, _ := strings.Cut(path, "/")
	switch {
	case v.Blank():
		v.Fail("the path is empty", `name a folder; a bare ~ is nothing to YAML, so the home folder is "~"`)
	case first == "~" && from.home == "":
		v.Fail("~ stands for nothing, because HOME is not set", "write the path in full")
	case first == "~":
		return filepath.Join(from.home, rest)
	case strings.HasPrefix(path, "~") || strings.Contains(path, "$"):
		v.Fail("only a leading ~/ is expanded in a path", "write it in full, from ~/, or from the project's root")
	case strings.Contains(path, "*"):
		v.Fail("writable takes folders, not globs", "name the folder; all that is in it becomes writable")
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(from.project, path)
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
