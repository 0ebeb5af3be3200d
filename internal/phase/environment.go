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
	dir := filepath.Join(j.Scratch, "env", fmt.Sprint(j.ID.Voter))
	taskFile, changedFile := filepath.Join(dir, "task"), filepath.Join(dir, "changed")
	task, vars := j.brief()
	if err := errors.Join(
		os.MkdirAll(dir, 0o700), replaceFile(taskFile, task), replaceFile(changedFile, changed.String()),
	); err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	env := append(slices.Clip(j.Env),
		"RALPHFLOW_BIN="+self,
		"RALPHFLOW_RUN="+j.state.Start.Run,
		"RALPHFLOW_TASK="+clip.Head(task, maxTaskVariable),
		"RALPHFLOW_TASK_FILE="+taskFile,
		"RALPHFLOW_CHANGED="+changedFile,
		"RALPHFLOW_ARTIFACTS="+j.inProject(j.deliverables()),
	)
	if item := j.state.Branch.Item.Name; item != "" {
		env = append(env, "RALPHFLOW_ITEM="+clip.Head(strings.ReplaceAll(item, "\x00", ""), maxTaskVariable))
	}
	if len(j.Step.Outputs) > 0 {
		env = append(env, "RALPHFLOW_OUTPUT="+j.inProject(j.outputFile()))
	}
	for name, value := range vars {
		env = append(env, "RALPHFLOW_VAR_"+strings.ToUpper(name)+"="+value)
	}
	return j.Watchdog.NewScope(env), nil
}

// replaceFile starts a new file: truncating makes some file systems flush.
func replaceFile(path, content string) error {
	return errors.Join(os.RemoveAll(path), os.WriteFile(path, []byte(content), 0o600))
}

// confinement adds the step's protected files to the run's sandbox.
func (j *job) confinement(ctx context.Context) (*proc.Sandbox, error) {
	rules := j.protection()
	if j.Sandbox == nil || rules == nil {
		return j.Sandbox, nil
	}
	files, err := j.Checkpoints.Files(ctx)
	sandbox := &proc.Sandbox{Writable: j.Sandbox.Writable, ReadOnly: slices.Clone(j.Sandbox.ReadOnly)}
	for _, file := range files {
		if j.covers(rules, file) {
			sandbox.ReadOnly = append(sandbox.ReadOnly, j.inProject(file))
		}
	}
	return sandbox, err
}
