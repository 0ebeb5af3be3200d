package workflow

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"gopkg.in/yaml.v3"
)

const schemaFile = "../internal/cli/starter/workflow.schema.json"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestTheSchemaIsUpToDate(t *testing.T) {
	want := append(must(json.MarshalIndent(generateSchema(t), "", " ")), '\n')
	if *update {
		if err := os.WriteFile(schemaFile, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if !slices.Equal(must(os.ReadFile(schemaFile)), want) {
		t.Error("the schema is stale. Run: go test ./workflow -run Schema -update")
	}
}

func schemaValidator(t *testing.T) func(src []byte) error {
	var schema jsonschema.Schema
	if err := json.Unmarshal(must(os.ReadFile(schemaFile)), &schema); err != nil {
		t.Fatal(err)
	}
	resolved := must(schema.Resolve(nil))
	return func(src []byte) error {
		var value any
		if err := yaml.Unmarshal(src, &value); err != nil {
			t.Fatal(err)
		}
		return resolved.Validate(value)
	}
}

func TestTheSchemaTakesWhatTheParserTakes(t *testing.T) {
	validate := schemaValidator(t)
	files := slices.Concat(glob(t, "builtin/*.yaml"), glob(t, "../examples/*/.ralph-flow/workflows/*.yaml"),
		glob(t, "../internal/cli/starter/example.yaml"), glob(t, "../internal/graph/testdata/*.yaml"))
	index, _ := os.ReadFile(corpus + "/INDEX.tsv") // The corpus may not be beside the repository.
	for row := range strings.Lines(string(index)) {
		if fields := strings.Split(row, "\t"); fields[1] == "valid" {
			files = append(files, corpus+"/"+fields[0])
		}
	}
	texts := map[string][]byte{"judged": []byte(judged)}
	for _, file := range files {
		texts[file] = must(os.ReadFile(file))
	}
	for name, text := range texts {
		if err := validate(text); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	t.Logf("%d workflows", len(texts))
}

func TestTheSchemaRefusesWhatTheParserRefuses(t *testing.T) {
	validate := schemaValidator(t)
	for _, step := range []string{
		"do: x", "id: a", "id: a, do: x, verfy: y", "id: a, do: x, race: 1", "id: a, do: x, timeout: 30", "id: a, do: x, check: false",
		"id: a, do: x, reset: maybe", "id: a, do: x, verify: [{use: test, expect: red}]", "id: a, do: x, verify: {retries: 1}",
		"id: a, do: x, outputs: {n: int}", "id: a, do: x, for_each: tasks.md", "id: a, parallel: [{id: b}]",
		"id: a, do: x, check_voting: [a, b, c, d, e, f]", "id: a, do: x, on_pass: [{if: y, to: done}]",
	} {
		text := []byte("steps: [{" + step + "}]")
		if _, err := Parse("w.yaml", text); err == nil || validate(text) == nil {
			t.Errorf("%s: the parser says %v, and the schema %v", step, err, validate(text))
		}
	}
}
