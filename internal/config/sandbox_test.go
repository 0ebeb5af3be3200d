package config

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestTheSandboxModeComesFromTheVariableOrElseTheFile(t *testing.T) {
	for _, tc := range []struct{ file, variable, want string }{
		{"off", "", "off"},
		{"false", "", "off"},
		{`"Required"`, "", "required"},
		{"~", "", "auto"},
		{"off", "required", "required"},
		{"required", " false ", "off"},
	} {
		c, err := load(t, map[string]string{projectFile: "sandbox: " + tc.file}, env{"RALPHFLOW_SANDBOX": tc.variable})
		if err != nil {
			t.Fatal(err)
		}
		checkEqual(t, c.Sandbox, tc.want)
	}
}

func TestAMisspeltSandboxVariableIsAnError(t *testing.T) {
	_, err := load(t, nil, env{"RALPHFLOW_SANDBOX": "requird"})
	if err == nil || !strings.Contains(err.Error(), `RALPHFLOW_SANDBOX is "requird"`) {
		t.Errorf("got %v", err)
	}
}

func TestWritablePathsAndPassedVariablesAddUp(t *testing.T) {
	c, err := load(t, map[string]string{
		userFile:    "writable: [~/.m2/, /opt//cache, 构建 out]\npass_env: ACME_KEY",
		projectFile: "writable: [/opt/cache, ../sibling, '~']\npass_env: [OTHER_KEY, ACME_KEY]",
	}, env{"HOME": "/h", "XDG_CONFIG_HOME": "home/.config"})
	if err != nil {
		t.Fatal(err)
	}
	root, err := filepath.Abs(".")
	if err != nil {
		t.Fatal(err)
	}
	checkEqual(t, c.Writable, []string{"/h/.m2", "/opt/cache", root + "/构建 out", filepath.Dir(root) + "/sibling", "/h"})
	checkEqual(t, c.PassEnv, []string{"ACME_KEY", "OTHER_KEY"})
}

func TestAPathUnderHomeNeedsAHome(t *testing.T) {
	_, err := load(t, map[string]string{projectFile: "writable: ~/.m2"}, nil)
	if err == nil || !strings.Contains(err.Error(), "HOME is not set") {
		t.Errorf("got %v", err)
	}
}
