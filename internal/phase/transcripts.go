package phase

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/ralphflow/ralphflow/workflow"
)

// DoTranscript names the conversation that an attempt began, which its retries may carry on.
func DoTranscript(conversation int) string { return fmt.Sprint("do-", conversation) }

// AttemptOf returns the attempt that an exchange of DO belongs to, by its key.
func AttemptOf(key string) int {
	number, _, _ := strings.Cut(key, " ")
	attempt, _ := strconv.Atoi(number)
	return attempt
}

// VoteTranscript names a verifier's conversation, or its second if the first verdict was void.
func VoteTranscript(attempt, round, voter int, again bool) string {
	name := fmt.Sprintf("check-%d-%d-%d", attempt, round, voter)
	if again {
		name += "-again"
	}
	return name
}

// TranscriptsDir is the folder of a run's home that has them all.
func TranscriptsDir(home string) string { return filepath.Join(home, "transcripts") }

// TranscriptFile gives each runner a file of its own in a run's home, so that another starts afresh.
func TranscriptFile(home, name, runner string) string {
	if runner != workflow.BuiltinRunner {
		name += "." + runner
	}
	return filepath.Join(TranscriptsDir(home), name+".jsonl")
}
