package tasklist

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/engine"
)

const checklist = "# Plan\n\n- [x] old\n- [ ] port `a.go`\n  keep its API\n  - [ ] tests\n  ```\n  - [ ] code\n  ```\n" +
	"* group\n  1. [ ] 同名\n  2. [ ] 同名\n\n<!--\n- [ ] hidden\n-->\n\n```\n- [ ] fenced\n```\n- [ ]\n- [link](x)\n- [ ] last"

func TestAChecklistsOpenBoxesAreItsItems(t *testing.T) {
	want := []engine.Item{
		{Name: "port `a.go`", Detail: "  keep its API\n  - [ ] tests\n  ```\n  - [ ] code\n  ```"}, {Name: "同名"}, {Name: "同名", Twins: 1}, {Name: "last"},
	}
	for _, newline := range []string{"\n", "\r\n"} {
		text := strings.ReplaceAll(checklist, "\n", newline)
		if got, err := Checklist.Open([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, %v", got, err)
		}
		for i, ticked := range map[int]*strings.Replacer{
			0: strings.NewReplacer("[ ] port", "[x] port", "[ ] tests", "[x] tests"), 2: strings.NewReplacer("2. [ ]", "2. [x]"),
		} {
			got, _ := Checklist.Tick([]byte(text), want[i])
			again, err := Checklist.Tick(got, want[i])
			if err != nil || string(got) != ticked.Replace(text) || string(again) != string(got) {
				t.Errorf("ticking %v gave %q, and then %q, %v", want[i], got, again, err)
			}
		}
	}
}

func TestAnOpenBoxUnderATickedOneIsAnItem(t *testing.T) {
	text := []byte("- [x] a\n  - [ ] tests\n- [ ] b\n  - [ ] tests\n- [ ] tests\n- [ ] caf\xe9\n")
	want := []engine.Item{{Name: "tests"}, {Name: "b", Detail: "  - [ ] tests"}, {Name: "tests", Twins: 2}, {Name: "caf\uFFFD"}}
	for i, item := range want {
		got, err := Checklist.Open(text)
		if err != nil || !reflect.DeepEqual(got, want[i:]) {
			t.Fatalf("%q: got %+v, %v", text, got, err)
		}
		if text, err = Checklist.Tick(text, item); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAnItemThatIsOwedIsOpenWhoeverTickedIt(t *testing.T) {
	got, err := Checklist.Open([]byte("- [x] a\n- [x] b\n- [ ] c\n"), engine.Item{Name: "b", Detail: "old"}, engine.Item{Name: "removed"})
	if want := []engine.Item{{Name: "b"}, {Name: "c"}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAStorysNumbersReadAsWritten(t *testing.T) {
	got, err := PRD.Open([]byte(`{"userStories": [{"id": 1.10, "priority": "10"}, {"id": 10000000, "priority": 9}]}`))
	if want := []engine.Item{{Name: "10000000"}, {Name: "1.10"}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

const prd = `{ "project": "x", // a comment
  "userStories": [
    {"id": "US-1", "title": "Later", "priority": 2,
     "passes":  false, "notes": "mind the gap"},
    {"id": 2, "title": "First", "description": "As a user", "acceptanceCriteria": ["a", "b"], "priority": 1},
    {"title": "Done", "passes": true},
  ]}`

func TestStoriesGoByPriorityAndOnlyPassesChanges(t *testing.T) {
	want := []engine.Item{{Name: "2: First", Detail: "As a user\nAcceptance criteria:\n- a\n- b"}, {Name: "US-1: Later", Detail: "Notes: mind the gap"}}
	if got, err := PRD.Open([]byte(prd)); err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v", got, err)
	}
	for i, ticked := range []string{strings.Replace(prd, `{"id": 2`, `{"passes": true, "id": 2`, 1), strings.Replace(prd, "false", "true", 1)} {
		if got, err := PRD.Tick([]byte(prd), want[i]); err != nil || string(got) != ticked {
			t.Errorf("got %s, %v", got, err)
		}
	}
	if _, err := PRD.Tick([]byte(prd), engine.Item{Name: "other"}); !errors.Is(err, ErrGone) {
		t.Errorf("ticking an unknown item: %v", err)
	}
}

func TestAFileThatListsNothingIsExplained(t *testing.T) {
	for text, want := range map[string]string{
		`{`: "not JSON", `[]`: "no userStories", `{"userStories": {}}`: "no userStories", `{"userStories": [1]}`: "story 1 is not an object",
		`{"userStories": [null]}`: "neither an id nor a title", `{"userStories": [{"id": 1, "passes": "no"}]}`: "JSON string in passes",
		`{"userStories": [{"id": 1, "priority": "high"}]}`: `priority "high", which is not a number`,
	} {
		if _, err := PRD.Open([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
	if _, err := Checklist.Open([]byte("- a\n")); err == nil {
		t.Error("a list without boxes is taken for a finished one")
	}
}
