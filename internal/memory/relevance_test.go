package memory

import (
	"fmt"
	"os"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/ralphflow/ralphflow/workflow"
)

// TestRecallGivesTheLessonsThatBearOnATask prints the figures in docs/memory.md.
// With EMBEDDINGS_URL, it uses the model that is served there too.
func TestRecallGivesTheLessonsThatBearOnATask(t *testing.T) {
	var set struct {
		Lessons []struct {
			Lesson          `yaml:",inline"`
			Alike, Reworded string
		}
		Unrelated []string
	}
	data, err := os.ReadFile("testdata/relevance.yaml")
	must(t, err, yaml.Unmarshal(data, &set))
	s := newStore(t, nil)
	if url := os.Getenv("EMBEDDINGS_URL"); url != "" {
		s.Embedder = embedderAt(t, url, "model")
	}
	var keys []string
	for i, l := range set.Lessons {
		l.Evidence = Evidence{Run: fmt.Sprint(i), Step: "green"}
		keys = append(keys, keep(t, s, l.Lesson))
	}
	strays := 0
	recalls := func(need Need, want string) (times int) {
		found, err := s.Recall(t.Context(), need)
		if must(t, err); found.Warning != "" {
			t.Fatal(found.Warning)
		}
		for _, key := range found.Keys() {
			if key == want {
				times++
			} else {
				t.Logf("%+v recalled %s", need, key)
				strays++
			}
		}
		return times
	}
	alike, reworded := 0, 0
	for i, l := range set.Lessons {
		alike += recalls(Need{Task: l.Alike}, keys[i])
		reworded += recalls(Need{Task: l.Reworded}, keys[i])
	}
	for _, task := range set.Unrelated {
		recalls(Need{Task: task}, "")
	}
	builtins, err := workflow.Library{}.List()
	must(t, err)
	for _, source := range builtins {
		definition, err := workflow.Library{}.Load(source)
		must(t, err)
		for step := range definition.AllSteps() {
			recalls(Need{Step: step.Desc + "\n" + step.Do}, "")
		}
	}
	t.Logf("of %d lessons, %d were recalled by like words and %d by other words; %d recalls were wrong", len(keys), alike, reworded, strays)
	if alike < len(keys) || strays > 0 || s.Embedder != nil && reworded < len(keys)/2 {
		t.Fail()
	}
}
