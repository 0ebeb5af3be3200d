package workflow_test

import (
	"errors"
	"fmt"

	"github.com/ralphflow/ralphflow/workflow"
)

func ExampleParse() {
	w, err := workflow.Parse("build.yaml", []byte(`
steps:
  - {id: write, do: Implement the task., verify: go test ./...}
  - {id: tidy, run: gofmt -w .}
`))
	if err != nil {
		panic(err)
	}
	for _, step := range w.Steps {
		fmt.Println(step.ID, "→", step.OnPass[0].To)
	}
	// Output:
	// write → tidy
	// tidy → done
}

func ExampleDiagnostics() {
	_, err := workflow.Parse("build.yaml", []byte("steps:\n  - id: write\n    do: Write it.\n    on_fail: wirte\n"))
	mistakes, _ := errors.AsType[workflow.Diagnostics](err)
	for _, mistake := range mistakes {
		fmt.Println(mistake.File, mistake.Line, mistake.Column)
	}
	// Output: build.yaml 4 14
}
