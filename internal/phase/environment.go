package phase

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/proc"
)

// maxTaskVariable stays far below what the kernel allows one variable.
const maxTaskVariable = 16 << 10

// openShell returns the scope of the task's commands. Values reach them by
// variables and files, never as part of a command, so none can run as one.
func (j *job) openShell(ctx context.Context) (*proc.Scope, error) {
	diff, err := j.Checkpoints.Diff(ctx, j.Attempt.Base, j.state.Tree)
	if err != nil {
		return nil, err
	}
	var changed strings.Builder
	for _, change := range diff.Changes {
		changed.WriteString(change.Path + "\n")
	}
	dir := filepath.Join(j.Home, "env", fmt.Sprint(j.ID.Voter))
	taskFile, changedFile := filepath.Join(dir, "task"), filepath.Join(dir, "changed")
	start := j.state.Start
	if err := errors.Join(
		os.MkdirAll(dir, 0o700), replaceFile(taskFile, start.Task), replaceFile(changedFile, changed.String()),
	); err != nil {
		return nil, err
	}
	env := append(slices.Clip(j.Env),
		"RALPHFLOW_RUN="+start.Run,
		"RALPHFLOW_TASK="+clip.Head(start.Task, maxTaskVariable),
		"RALPHFLOW_TASK_FILE="+taskFile,
		"RALPHFLOW_CHANGED="+changedFile,
		"RALPHFLOW_ARTIFACTS="+j.inProject(j.deliverables()),
	)
	for name, value := range start.Definition.Vars {
		env = append(env, "RALPHFLOW_VAR_"+strings.ToUpper(name)+"="+value)
	}
	return proc.NewScope(env), nil
}

// replaceFile starts a new file: truncating makes some file systems flush.
func replaceFile(path, content string) error {
	return errors.Join(os.RemoveAll(path), os.WriteFile(path, []byte(content), 0o600))
}
