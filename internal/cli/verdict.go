package cli

import (
	"errors"

	"github.com/ralphflow/ralphflow/workflow"
)

// verdict opens the JSON of a command that judges something, and of each thing that it judged.
type verdict struct {
	// OK is true exactly when a command exits 0.
	OK          bool                 `json:"ok"`
	Error       string               `json:"error,omitempty"`
	Diagnostics workflow.Diagnostics `json:"diagnostics,omitempty"`
}

func verdictOf(err error) verdict {
	v := verdict{OK: err == nil}
	if _, said := errors.AsType[exitCode](err); err != nil && !said {
		v.Error = err.Error()
		v.Diagnostics, _ = mistakesIn(err)
	}
	return v
}
