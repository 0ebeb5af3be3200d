package workflow

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// corpus holds workflows that people wrote for the ralph-flow plugin.
const corpus = "../../shared/corpus"

// causes has, for each fault that the index names, what a message must say.
var causes = map[string]*regexp.Regexp{
	"not YAML":               regexp.MustCompile(`^YAML takes |indent|bracket|not .key: value.`),
	"child workflow missing": regexp.MustCompile(`^there is no workflow "\w+"`),
}

func TestWorkflowsWrittenForThePluginAreUnderstood(t *testing.T) {
	index, err := os.ReadFile(filepath.Join(corpus, "INDEX.tsv"))
	if err != nil {
		t.Skipf("the corpus is not beside this repository: %v", err)
	}
	_, rows, _ := strings.Cut(string(index), "\n")
	for row := range strings.Lines(rows) {
		fields := strings.Split(row, "\t")
		file, expect := fields[0], fields[1]
		t.Run(file, func(t *testing.T) {
			if expect == "valid" {
				mustLoad(t, filepath.Join(corpus, file))
				return
			}
			cause, known := causes[expect]
			if !known {
				t.Fatalf("the index expects %q", expect)
			}
			_, err := library.Load(mustFind(t, filepath.Join(corpus, file)))
			checkPositioned(t, err)
			mistakes, _ := errors.AsType[Diagnostics](err)
			if !slices.ContainsFunc(mistakes, func(d Diagnostic) bool { return cause.MatchString(d.Message) }) {
				t.Errorf("the cause, %s, is not named: %v", expect, err)
			}
		})
	}
}
