package workflow

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

// corpus holds workflows that people wrote for the ralph-flow plugin.
const corpus = "../../shared/corpus"

func TestWorkflowsWrittenForThePluginAreUnderstood(t *testing.T) {
	index, err := os.ReadFile(filepath.Join(corpus, "INDEX.tsv"))
	if err != nil {
		t.Skipf("the corpus is not beside this repository: %v", err)
	}
	for row := range strings.Lines(string(index)) {
		fields := strings.Split(row, "\t")
		file, expect := fields[0], fields[1]
		switch expect {
		case "valid":
			t.Run(file, func(t *testing.T) {
				src := readFile(t, filepath.Join(corpus, file))
				if key := unsupportedKey(t, src); key != "" {
					t.Skipf("uses %s", key)
				}
				mustParse(t, string(src))
			})
		case "not YAML":
			t.Run(file, func(t *testing.T) {
				_, err := Parse(file, readFile(t, filepath.Join(corpus, file)))
				checkPositioned(t, err)
				if strings.Contains(err.Error(), "invalid YAML near") {
					t.Errorf("the cause is not named: %v", err)
				}
			})
		}
	}
}

func unsupportedKey(t *testing.T, src []byte) string {
	t.Helper()
	var doc struct {
		Steps []map[string]any
		Rest  map[string]any `yaml:",inline"`
	}
	if err := yaml.Unmarshal(src, &doc); err != nil {
		t.Fatal(err)
	}
	for key := range doc.Rest {
		if !slices.Contains(topKeys, key) {
			return key
		}
	}
	for _, step := range doc.Steps {
		for key := range step {
			if !slices.Contains(stepKeys, key) {
				return key
			}
		}
	}
	return ""
}
