package phase

import (
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
)

// What hooks ask, in order to refuse early what the guards would undo later.

// Protects reports whether a change to a file, by its slash path in the project,
// would be undone whatever it was.
func Protects(state engine.State, file string) bool {
	if slices.Contains(checkpoint.ConfigFiles, file) || strings.HasPrefix(file, checkpoint.Folder+"/runs/") {
		return true
	}
	j := &job{Task: engine.Task{Attempt: state.Focus().Attempt}, state: state}
	rules := j.protection()
	return rules != nil && j.covers(rules, file)
}

// EndsWork reports whether a reply closes with one of DO's tags.
func EndsWork(reply string) bool {
	closing, _ := closingTag(reply)
	return closing == tagDone || closing == tagBlocked
}
