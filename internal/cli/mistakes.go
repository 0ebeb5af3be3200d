package cli

import (
	"errors"

	"github.com/ralphflow/ralphflow/internal/yamlfile"
	"github.com/ralphflow/ralphflow/workflow"
)

// mistakesIn returns those that an error lists, whether of a workflow or of any other file.
func mistakesIn(err error) (workflow.Diagnostics, bool) {
	others, ok := errors.AsType[yamlfile.Diagnostics](err)
	if !ok {
		return errors.AsType[workflow.Diagnostics](err)
	}
	mistakes := make(workflow.Diagnostics, len(others))
	for i, mistake := range others {
		mistakes[i] = workflow.Diagnostic(mistake)
	}
	return mistakes, true
}
