package workflow

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

// MaxItems is the most that one for_each takes.
const MaxItems = 10_000

const (
	mostAtOnce  = 64
	mostInARace = 16
	forEachHint = "write a list, an output such as steps.plan.files, {checklist: tasks.md} or {prd: prd.json}"
)

// List is where the items of a for_each come from. Just one source is set.
type List struct {
	// Items are written in the workflow itself.
	Items []string `json:"-"`
	// Step and Output name a step's list.
	Step   string `json:"-"`
	Output string `json:"-"`
	// Checklist is a Markdown file and PRD a prd.json, from the project's root.
	Checklist string `json:"checklist,omitempty"`
	PRD       string `json:"prd,omitempty"`
}

// File returns the file in which items are ticked off, or "" if there is none or l is nil.
func (l *List) File() string {
	if l == nil {
		return ""
	}
	return l.Checklist + l.PRD
}

type fileList List

// MarshalJSON writes the list as a file does.
func (l *List) MarshalJSON() ([]byte, error) {
	switch {
	case l.File() != "":
		return json.Marshal((*fileList)(l))
	case l.Step != "":
		return json.Marshal("steps." + l.Step + "." + l.Output)
	}
	return json.Marshal(l.Items)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (l *List) UnmarshalJSON(data []byte) error {
	var reference string
	switch {
	case bytes.HasPrefix(data, []byte("{")):
		return json.Unmarshal(data, (*fileList)(l))
	case json.Unmarshal(data, &reference) == nil:
		l.Step, l.Output, _ = strings.Cut(strings.TrimPrefix(reference, "steps."), ".")
		return nil
	}
	return json.Unmarshal(data, &l.Items)
}

// FansOut reports whether the step's work is done in branches.
func (s *Step) FansOut() bool { return s.ForEach != nil || len(s.Parallel) > 0 || s.Race > 0 }

// Concurrent reports whether its branches work side by side, each in a folder of its own.
func (s *Step) Concurrent() bool { return s.Race > 0 || s.MaxParallel > 1 }

// readFan reads how a step fans out, but for its parallel branches, which are steps.
func readFan(step *Step, o yamlfile.Object) {
	step.ForEach = readList(o.Get("for_each"))
	step.Race = o.Get("race").Int(0, 2, mostInARace)
	given := ""
	for _, key := range []string{"for_each", "parallel", "race"} {
		if o.Get(key).Absent() {
			continue
		}
		if given != "" {
			o.Key(key).Fail("a step cannot have both "+given+" and "+key, "put one of them on a branch of parallel, or in a workflow that this step calls")
		}
		given = key
	}
	switch limit := o.Get("max_parallel"); {
	case given == "for_each":
		step.MaxParallel = limit.Int(1, 1, mostAtOnce)
	case given == "parallel":
		step.MaxParallel = limit.Int(min(len(o.Get("parallel").Items()), mostAtOnce), 1, mostAtOnce)
		refuseKeys(o, "a step with parallel has no %s", "set %s on its branches", "model", "runner", "agent", "timeout")
		step.Timeout = 0
	case !limit.Absent():
		o.Key("max_parallel").Fail("max_parallel needs for_each or parallel", "remove it; the tries of a race all run at once")
	}
	if len(step.Outputs) > 0 && (given == "for_each" || given == "parallel" || step.Workflow != "") {
		o.Key("outputs").Fail("only one do or run can have outputs", "declare them on a later step, which reads what this one left in {{artifacts_dir}}")
	}
}

func refuseKeys(o yamlfile.Object, message, hint string, keys ...string) {
	for _, key := range keys {
		if !o.Get(key).Absent() {
			o.Key(key).Fail(fmt.Sprintf(message, key), fmt.Sprintf(hint, key))
		}
	}
}

func readList(v yamlfile.Value) *List {
	list := &List{}
	switch {
	case v.Absent():
		return nil
	case v.IsMap():
		o := v.Object(listSchema)
		requireOneOf(o, "for_each", forEachHint, "checklist", "prd")
		list.Checklist, list.PRD = readPath(o.Get("checklist"), "checklist", "docs/tasks.md"), readPath(o.Get("prd"), "prd", "scripts/prd.json")
		if list.File() == "" && (!o.Get("checklist").Blank() || !o.Get("prd").Blank()) {
			v.Fail("for_each needs a file, not the project's folder", forEachHint)
		}
	case v.IsList():
		if n := len(v.Items()); n == 0 || n > MaxItems {
			v.Fail(fmt.Sprintf("for_each has %d items", n), fmt.Sprintf("list 1 to %d", MaxItems))
		}
		for _, item := range v.Items() {
			if list.Items = append(list.Items, item.Text()); item.Blank() {
				item.Fail("the item is empty", "write some text, or remove it")
			}
		}
	case strings.HasPrefix(v.Word(), "steps."):
		list.Step, list.Output, _ = strings.Cut(strings.TrimPrefix(v.Word(), "steps."), ".")
	default:
		v.Mismatch("a list, or where to find one", forEachHint)
	}
	return list
}

// checkList looks at the output that a for_each names.
func (s *scope) checkList(v yamlfile.Value, list *List) {
	if list == nil || list.Step == "" {
		return
	}
	if output, known := s.find(v, v.Word()); known && output.Type != "list" {
		v.Fail(fmt.Sprintf("%s is %s, and for_each needs a list", v.Word(), output), "declare it as `"+list.Output+": list`")
	}
}
