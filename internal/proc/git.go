package proc

import (
	"slices"
	"strings"
)

// GitEnv returns a copy of env without what a git hook that calls ralphflow
// passes on, which would lead git to that hook's repository.
func GitEnv(env []string) []string {
	elsewhere := []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_QUARANTINE_PATH"}
	// To exec, a nil environment would stand for all of ours.
	return slices.DeleteFunc(append([]string{}, env...), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(elsewhere, name)
	})
}
