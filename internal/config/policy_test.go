package config

import (
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/internal/policy"
)

func TestAProjectCannotLoosenTheUsersPolicy(t *testing.T) {
	c, err := load(t, map[string]string{
		userFile:    "policy: {deny_commands: [sudo], allow_tools: [status, list, cancel], deny_tools: cancel, max_result_bytes: 2000}",
		projectFile: "policy: {deny_commands: ['!sudo', npm publish], allow_tools: [ralphflow_status, start, cancel], deny_tools: [], max_result_bytes: 9000}",
	}, env{"XDG_CONFIG_HOME": "home/.config"})
	if err != nil {
		t.Fatal(err)
	}
	for _, command := range []string{"sudo ls", "npm publish"} {
		if policy.New(c.Policy.DenyCommands).Check(command) == nil {
			t.Errorf("%s is allowed", command)
		}
	}
	for _, tool := range Tools {
		checkEqual(t, c.Policy.RefusedBy(tool) == "", tool == "ralphflow_status")
	}
	checkEqual(t, c.Policy.MaxResultBytes(), 2000)
}

func TestMistakesInThePolicyAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		"deny_commands: ['a && b']":   "one command",
		"deny_commands: ['!rm']":      "rm -r /, ",
		"deny_commands:\n  - !sudo\n": "quote",
		"deny_tools: [cancle]":        `"ralphflow_cancel"?`,
		"max_result_bytes: 5":         "1024",
		"allow_commands: [sudo]":      `"!sudo"`,
	} {
		if _, err := load(t, map[string]string{projectFile: "policy:\n  " + text}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
