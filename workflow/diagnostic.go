package workflow

import (
	"errors"

	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

// Diagnostic is one mistake in a file.
type Diagnostic struct {
	// File is the name that Parse was given, or a Source's File.
	File string `json:"file"`
	// Line and Column count from 1. Column counts characters, not bytes.
	Line   int `json:"line"`
	Column int `json:"column"`
	// Message says what is wrong and Hint, if it is set, how to put that right. Their wording may change.
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
	// Source is the line as it stands in the file, where that helps.
	Source string `json:"source,omitempty"`
}

// Diagnostics is the error that lists mistakes: file by file, and from top to
// bottom in each. As an error it is never empty.
type Diagnostics []Diagnostic

// Error shows each mistake with its place, its line, a caret and its hint, in text that is safe for a terminal.
func (ds Diagnostics) Error() string {
	mistakes := make(yamlfile.Diagnostics, len(ds))
	for i, d := range ds {
		mistakes[i] = yamlfile.Diagnostic(d)
	}
	return mistakes.Error()
}

// diagnosticsOf returns the mistakes in an error of yamlfile's, which has no other kind.
func diagnosticsOf(err error) (ds Diagnostics) {
	mistakes, _ := errors.AsType[yamlfile.Diagnostics](err)
	for _, mistake := range mistakes {
		ds = append(ds, Diagnostic(mistake))
	}
	return ds
}
