package workflow_test

import (
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/workflow"
)

func TestOutputsThatAreNoObjectAreExplained(t *testing.T) {
	outputs := workflow.Outputs{"n": {Type: "number"}}
	for text, want := range map[string]string{" \n": "it is empty", "[]": "an unexpected array", `{"n": 1e999}`: "an unexpected number 1e999", "{": "not one JSON object"} {
		if _, err := outputs.Read([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
