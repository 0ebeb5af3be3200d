package tasklist

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/tailscale/hujson"
)

const prdHint = `Write it as {"userStories": [{"id": "US-1", "title": "…", "passes": false}]}`

type story struct {
	ID, Priority              any
	Title, Description, Notes string
	AcceptanceCriteria        []string
	Passes                    bool
}

// PRD has an entry for each of a Ralph prd.json's userStories. The lowest priority comes first.
var PRD Format = func(source []byte) (entries []entry, err error) {
	root, err := hujson.Parse(source)
	if err != nil {
		return nil, fmt.Errorf("it is not JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	var stories *hujson.Array
	if found := root.Find("/userStories"); found != nil {
		stories, _ = found.Value.(*hujson.Array)
	}
	if stories == nil || len(stories.Elements) == 0 {
		return nil, errors.New("it has no userStories. " + prdHint)
	}
	for i, value := range stories.Elements {
		e, err := readStory(value)
		if err != nil {
			return nil, fmt.Errorf("story %d %w. %s", i+1, err, prdHint)
		}
		entries = append(entries, e)
	}
	return entries, nil
}

func readStory(value hujson.Value) (entry, error) {
	var s story
	plain := value.Clone()
	plain.Standardize()
	decoder := json.NewDecoder(bytes.NewReader(plain.Pack()))
	decoder.UseNumber() // An id of 1000000 is not 1e+06.
	if err := decoder.Decode(&s); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			return entry{}, fmt.Errorf("cannot have a JSON %s in %s", wrong.Value, strings.ToLower(wrong.Field[:1])+wrong.Field[1:])
		}
		return entry{}, errors.New("is not an object")
	}
	e := entry{done: s.Passes, priority: math.Inf(1)}
	if e.Name = strings.TrimSpace(s.Title); s.ID != nil {
		e.Name = strings.TrimSuffix(fmt.Sprintf("%v: %s", s.ID, e.Name), ": ")
	}
	if e.Name == "" {
		return e, errors.New("has neither an id nor a title")
	}
	if s.Priority != nil {
		priority, err := json.Number(fmt.Sprint(s.Priority)).Float64()
		if err != nil || math.IsNaN(priority) {
			return e, fmt.Errorf("has the priority %q, which is not a number", fmt.Sprint(s.Priority))
		}
		e.priority = priority
	}
	e.Detail = s.detail()
	e.ticks = []edit{{value.StartOffset + 1, value.StartOffset + 1, `"passes": true, `}}
	if passes := value.Find("/passes"); passes != nil {
		e.ticks = []edit{{passes.StartOffset, passes.EndOffset, "true"}}
	}
	return e, nil
}

func (s story) detail() string {
	text := s.Description
	if len(s.AcceptanceCriteria) > 0 {
		text += "\nAcceptance criteria:\n- " + strings.Join(s.AcceptanceCriteria, "\n- ")
	}
	if s.Notes != "" {
		text += "\nNotes: " + s.Notes
	}
	return strings.TrimSpace(text)
}
