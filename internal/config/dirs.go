package config

import "path/filepath"

const projectDir = ".ralph-flow"

// UserDir returns the folder of the user's config file and workflows, which is
// the same on macOS as on Linux. It is "" for a user with no home.
func UserDir(getenv func(string) string) string {
	return xdgDir(getenv, "XDG_CONFIG_HOME", ".config")
}

// StateDir returns the folder for state that belongs in no project. It is ""
// for a user with no home.
func StateDir(getenv func(string) string) string {
	return xdgDir(getenv, "XDG_STATE_HOME", ".local/state")
}

func xdgDir(getenv func(string) string, variable, underHome string) string {
	if base := getenv(variable); base != "" {
		return filepath.Join(base, "ralphflow")
	}
	if home := getenv("HOME"); home != "" {
		return filepath.Join(home, underHome, "ralphflow")
	}
	return ""
}

// AgentDirs returns the folders that are searched for an agent, in order.
func AgentDirs(projectRoot string, getenv func(string) string) []string {
	dirs := []string{filepath.Join(projectRoot, projectDir, "agents")}
	if user := UserDir(getenv); user != "" {
		dirs = append(dirs, filepath.Join(user, "agents"))
	}
	return dirs
}

// WorkflowDirs returns the folders that are searched for a workflow, in order.
func WorkflowDirs(projectRoot string, getenv func(string) string) []string {
	dirs := []string{
		filepath.Join(projectRoot, projectDir, "workflows"),
		filepath.Join(projectRoot, ".opencode", "ralph-flow", "workflows"),
	}
	if user := UserDir(getenv); user != "" {
		dirs = append(dirs, filepath.Join(user, "workflows"))
	}
	return dirs
}
