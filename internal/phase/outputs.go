package phase

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ralphflow/ralphflow/engine"
)

// maxFile limits outputs, checklists and prd.json files.
const maxFile = 4 << 20

// outputName is the deliverable in which DO leaves its outputs. It is new for each
// context, and for each run of a command, so that no earlier answer stands in.
func (j *job) outputName() string {
	n := j.Attempt.Conversation
	if j.Step.Run != "" {
		n = j.Attempt.ID
	}
	return fmt.Sprintf("%s-%d.json", j.Step.ID, n)
}

func (j *job) outputFile() string { return j.deliverables() + "/" + j.outputName() }

func (j *job) askForOutputs() string {
	if len(j.Step.Outputs) == 0 {
		return ""
	}
	lines := []string{fmt.Sprintf("Before you finish, write one JSON object to %s/%s ($RALPHFLOW_OUTPUT in a shell), with:", j.deliverablesFromDir(), j.outputName())}
	for _, name := range slices.Sorted(maps.Keys(j.Step.Outputs)) {
		lines = append(lines, fmt.Sprintf("- %q: %s", name, j.Step.Outputs[name]))
	}
	return strings.Join(lines, "\n")
}

// takeOutputs fails a finished DO whose outputs are not as declared.
func (j *job) takeOutputs(e *engine.Event) {
	if len(j.Step.Outputs) == 0 || (e.Outcome != engine.Passed && e.Outcome != engine.Untagged) {
		return
	}
	text, _, err := j.readText(j.outputFile())
	if err == nil {
		e.Outputs, err = j.Step.Outputs.Read([]byte(j.Redact(string(text))))
	}
	if err != nil {
		e.Outcome, e.Outputs = engine.Failed, nil
		e.Reason = fmt.Sprintf("The step's outputs, in $RALPHFLOW_OUTPUT (%s), cannot be used:\n%v", j.outputFile(), err)
	}
}

// givenOutputs shows a verifier the values that the run will go by.
func (j *job) givenOutputs() string {
	values := j.state.Steps[j.Attempt.Step].Outputs
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		lines = append(lines, name+": "+strings.ReplaceAll(values.Text(name), "\n", "\n  "))
	}
	return strings.Join(lines, "\n")
}

var utf8BOM = []byte("\uFEFF")

// readText returns a file of the project as UTF-8, and whether it had a byte order mark.
func (j *job) readText(file string) (text []byte, marked bool, err error) {
	switch info, err := os.Stat(j.inProject(file)); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, false, errors.New("there is no such file")
	case err == nil && (!info.Mode().IsRegular() || info.Size() > maxFile):
		return nil, false, errors.New("it is not a file of at most 4 MB")
	}
	raw, err := os.ReadFile(j.inProject(file))
	if err != nil {
		return nil, false, err
	}
	text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	return text, !bytes.Equal(text, raw), err
}
