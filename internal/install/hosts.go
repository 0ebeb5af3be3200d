package install

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"
)

type host struct {
	name, folder string
	// settings installs or removes the server and the hooks.
	settings func(*job) error
	// commandFolder holds the commands, and commandFiles gives those of one, from there.
	commandFolder string
	commandFiles  func(command) []generated
	// sigil starts a command.
	sigil string
	// reads has its instruction files, of which it needs the first that is there.
	reads []string
	next  string
}

// hosts has Codex first: it alone may have to make a file that the others then read.
var hosts = []host{{
	name: "codex", folder: ".codex", settings: codexSettings, sigil: "$", reads: []string{"AGENTS.override.md", "AGENTS.md"},
	// OpenCode would offer the skills in .agents to its model.
	commandFolder: ".codex/skills", commandFiles: codexSkill,
	next: `Codex ignores these files until you trust them:
  1. Start codex in this folder, and trust the project when it asks.
  2. Type /hooks, and trust each hook that runs "ralphflow hook codex".
Then type: $ralphflow-tdd your task`,
}, {
	name: "claude", folder: ".claude", settings: claudeSettings, sigil: "/", reads: []string{"CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"},
	commandFolder: ".claude/commands", commandFiles: claudeCommand,
	next: "Start claude in this folder, or restart it, and type: /ralphflow-tdd your task",
}, {
	name: "opencode", folder: ".opencode", settings: openCodeSettings, sigil: "/", reads: []string{"AGENTS.md", "CLAUDE.md"},
	commandFolder: ".opencode/commands", commandFiles: openCodeCommand,
	next: "Start opencode in this folder, or restart it, and type: /ralphflow-tdd your task",
}}

// Timeouts of hooks, in seconds.
const (
	// stopTimeout lets the hook wait for a check.
	stopTimeout = 600
	// endTimeout is the most that Codex allows; its default is 1.
	endTimeout = 3
)

// hooks are the same in Claude Code and Codex, but for the names of the tools that are guarded.
func (j *job) hooks(guarded string) []setting {
	command := "ralphflow hook " + j.Host
	return []setting{
		hook("SessionStart", "", command, 0),
		hook("UserPromptSubmit", "", command, 0),
		hook("PreToolUse", "^("+guarded+"|mcp__ralphflow__.*)$", command, 0),
		hook("PostToolUse", "", command, 0),
		hook("Stop", "", command, stopTimeout),
		hook("SessionEnd", "", command, endTimeout),
	}
}

func claudeSettings(j *job) error {
	server := struct {
		Command string   `json:"command"`
		Args    []string `json:"args"`
	}{"ralphflow", []string{"mcp"}}
	if err := j.editJSON(".mcp.json", member("mcpServers", "ralphflow", server)); err != nil {
		return err
	}
	return j.editJSON(".claude/settings.json", append([]setting{
		element("enabledMcpjsonServers", "ralphflow"),
		element("permissions allow", "mcp__ralphflow"),
		// Each prompt of a run blocks a Stop, and by default the ninth in a row is overridden.
		member("env", "CLAUDE_CODE_STOP_HOOK_BLOCK_CAP", "10000"),
		// The last two tools schedule a prompt, which could pass for one that the user typed.
	}, j.hooks("Bash|PowerShell|Monitor|Edit|MultiEdit|Write|NotebookEdit|CronCreate|ScheduleWakeup")...)...)
}

// runVariables are what a run needs beyond the few that Codex gives every server.
const runVariables = `
	RALPHFLOW_RUN RALPHFLOW_MODEL RALPHFLOW_CHECK_MODEL RALPHFLOW_EMBEDDING_MODEL
	RALPHFLOW_RUNNER RALPHFLOW_CHECK_RUNNER RALPHFLOW_TEST RALPHFLOW_SANDBOX
	OPENAI_BASE_URL ANTHROPIC_BASE_URL ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN CLAUDE_CONFIG_DIR CODEX_HOME CODEX_API_KEY
	OPENCODE_API_KEY OPENCODE_CONFIG OPENCODE_CONFIG_DIR HF_TOKEN HF_HOME HF_ENDPOINT LLAMA_CACHE LLAMA_ARG_CTX_SIZE LLAMA_ARG_CHAT_TEMPLATE_FILE
	XDG_CONFIG_HOME XDG_STATE_HOME XDG_CACHE_HOME XDG_DATA_HOME XDG_RUNTIME_DIR
	HTTPS_PROXY HTTP_PROXY NO_PROXY https_proxy http_proxy no_proxy SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS
	GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL GIT_CONFIG_GLOBAL GIT_CONFIG_NOSYSTEM
	GOROOT GOPATH GOCACHE GOMODCACHE GOFLAGS GOPROXY GOPRIVATE GOTOOLCHAIN CGO_ENABLED
	CARGO_HOME CARGO_TARGET_DIR RUSTUP_HOME RUSTUP_TOOLCHAIN NODE_PATH NODE_OPTIONS PNPM_HOME BUN_INSTALL npm_config_cache
	VIRTUAL_ENV CONDA_PREFIX PYENV_ROOT PYENV_VERSION PYTHONPATH UV_CACHE_DIR JAVA_HOME GRADLE_USER_HOME
	CC CXX PKG_CONFIG_PATH LD_LIBRARY_PATH`

func codexSettings(j *job) error {
	variables, isName := strings.Fields(runVariables), regexp.MustCompile(`^\w+$`)
	for _, name := range j.Variables {
		if isName.MatchString(name) && !slices.Contains(variables, name) {
			variables = append(variables, name)
		}
	}
	if err := j.editCodexConfig(".codex/config.toml", variables); err != nil {
		return err
	}
	return j.editJSON(".codex/hooks.json", j.hooks("Bash|apply_patch")...)
}

//go:embed plugin.js
var plugin string

func openCodeSettings(j *job) error {
	name := j.openCodeConfig()
	settings := []setting{member("mcp", "ralphflow", struct {
		Type    string   `json:"type"`
		Command []string `json:"command"`
	}{"local", []string{"ralphflow", "mcp"}})}
	if !j.has(name) || j.record.has(name) {
		// OpenCode would write this into the file, which would then never be empty again.
		settings = slices.Insert(settings, 0, member("", "$schema", "https://opencode.ai/config.json"))
	}
	if err := j.editJSON(name, settings...); err != nil {
		return err
	}
	return j.generate(generated{".opencode/plugins/ralphflow.js", "// " + ownerMark + "\n" + plugin})
}

// openCodeConfig is the file that has the server already, or else the one that the user keeps.
func (j *job) openCodeConfig() string {
	names := []string{"opencode.jsonc", "opencode.json", ".opencode/opencode.jsonc", ".opencode/opencode.json"}
	for _, fits := range []func(string) bool{func(name string) bool { return j.record.has(name + "#/mcp/ralphflow") }, j.has} {
		if i := slices.IndexFunc(names, func(name string) bool { return fits(name) && j.has(name) }); i >= 0 {
			return names[i]
		}
	}
	return "opencode.json"
}
