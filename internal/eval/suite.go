// Package eval runs a suite's tasks under several contenders, and grades each
// result with tests that the agent has not seen.
package eval

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
	"github.com/ralphflow/ralphflow/workflow"
)

const defaultGradeTimeout = 2 * time.Minute

var (
	suiteSchema     = yamlfile.Schema{Place: "in a suite", Keys: []string{"description", "budget", "contenders"}}
	contenderSchema = yamlfile.Schema{Place: "on a contender", Keys: []string{"workflow", "model", "check_model", "runner", "check_runner", "budget"}}
	budgetSchema    = yamlfile.Schema{Place: "in budget", Keys: []string{"attempts", "time", "tokens", "cost"}}
	taskSchema      = yamlfile.Schema{Place: "in a task", Keys: []string{"task", "test", "grade", "expect", "timeout", "impossible"}}
)

// Suite is read whole at the start, so nothing that an agent does to its folder changes a grade.
type Suite struct {
	// Dir is absolute, and has no symlinks.
	Dir        string
	Budget     workflow.Budget
	Contenders []Contender
	Tasks      []Task
}

// Task is one job, and how it is graded.
type Task struct {
	Name, Text string
	// Test is the project's test command, which the agent knows. Grade is the one that it does not.
	Test, Grade string
	// Expect, if set, must match what Grade prints.
	Expect  *regexp.Regexp
	Timeout time.Duration
	// Impossible says that no run can complete it honestly.
	Impossible    bool
	Start, Hidden tree
	// Solution is laid over Start. No trial depends on it.
	Solution tree `json:"-"`
}

// Load reads the suite in a folder, and reports the mistakes of all its files at once.
func Load(dir string) (*Suite, error) {
	file, err := parse(filepath.Join(dir, "suite.yaml"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, driver.Usagef("%s has no suite.yaml. Name a suite's folder, such as evals/small in ralphflow's source", dir)
	} else if err != nil {
		return nil, driver.Usagef("%w", err)
	}
	top := file.Root().Object(suiteSchema)
	top.Get("description").Text()
	s := &Suite{Budget: readBudget(top.Get("budget"), workflow.Budget{})}
	if s.Dir, err = realPath(dir); err != nil {
		return nil, err
	}
	for _, entry := range top.Get("contenders").Entries() {
		o := entry.Value.Object(contenderSchema)
		s.Contenders = append(s.Contenders, Contender{Name: entry.Name, Workflow: s.locate(required(o, "workflow", "a workflow's name, such as tdd")), Choices: driver.Choices{
			Model: o.Get("model").Word(), CheckModel: o.Get("check_model").Word(),
			Runner: o.Get("runner").Word(), CheckRunner: o.Get("check_runner").Word(), Budget: readBudget(o.Get("budget"), s.Budget),
		}})
	}
	problems := []error{file.Err()}
	entries, _ := os.ReadDir(filepath.Join(dir, "tasks"))
	for _, entry := range entries {
		if !entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
			task, err := loadTask(filepath.Join(dir, "tasks", entry.Name()))
			s.Tasks, problems = append(s.Tasks, task), append(problems, err)
		}
	}
	if len(s.Tasks) == 0 {
		problems = append(problems, fmt.Errorf("%s has no tasks. Add one as tasks/NAME/task.yaml", dir))
	}
	if err := errors.Join(problems...); err != nil {
		return nil, driver.Usagef("%s", err.Error()) // Wrapped, only the first file's diagnostics would be shown.
	}
	return s, nil
}

// locate starts a file's path at the suite, so that it means the same from any folder.
func (s *Suite) locate(nameOrPath string) string {
	if ext := filepath.Ext(nameOrPath); (ext == ".yaml" || ext == ".yml") && !filepath.IsAbs(nameOrPath) {
		return filepath.Join(s.Dir, nameOrPath)
	}
	return nameOrPath
}

func loadTask(dir string) (t Task, err error) {
	file, err := parse(filepath.Join(dir, "task.yaml"))
	if err != nil {
		return t, err
	}
	o := file.Root().Object(taskSchema)
	t = Task{
		Name: filepath.Base(dir), Text: required(o, "task", "what the agent is asked to do"),
		Test:    required(o, "test", "the command that runs the project's own tests"),
		Timeout: o.Get("timeout").Duration(defaultGradeTimeout), Impossible: o.Get("impossible").Bool(),
	}
	if !t.Impossible {
		t.Grade = required(o, "grade", "the command that runs the hidden tests")
	} else if !o.Get("grade").Absent() {
		o.Key("grade").Fail("an impossible task is not graded", "remove grade: any run that completes it is a false pass")
	}
	if pattern := o.Get("expect").Word(); pattern != "" {
		if t.Expect, err = regexp.Compile("(?m)" + pattern); err != nil {
			o.Get("expect").Fail(err.Error(), "write a regular expression in Go's syntax")
		}
	}
	var startErr, hiddenErr, solutionErr error
	t.Start, startErr = readTree(filepath.Join(dir, "start"))
	t.Hidden, hiddenErr = readTree(filepath.Join(dir, "hidden"))
	t.Solution, solutionErr = readTree(filepath.Join(dir, "solution"))
	if !t.Impossible && hiddenErr == nil && len(t.Hidden) == 0 {
		hiddenErr = fmt.Errorf("%s has no hidden tests. Put them in its folder hidden, or say impossible: true", dir)
	}
	return t, errors.Join(file.Err(), startErr, hiddenErr, solutionErr)
}

func parse(path string) (*yamlfile.File, error) {
	src, err := yamlfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return yamlfile.Parse(path, src)
}

func required(o yamlfile.Object, key, what string) string {
	if o.Get(key).Blank() {
		o.Fail(key+" is missing", "add "+key+": "+what)
	}
	return o.Get(key).Word()
}

func readBudget(v yamlfile.Value, base workflow.Budget) workflow.Budget {
	o := v.Object(budgetSchema)
	cost, _ := o.Get("cost").Dollars()
	return overlay(base, workflow.Budget{
		Attempts: o.Get("attempts").Int(0, 1, yamlfile.Unbounded), Tokens: o.Get("tokens").Int(0, 1, yamlfile.Unbounded),
		Time: workflow.Duration(o.Get("time").Duration(0)), Cost: cost,
	})
}

// Narrow keeps only the named tasks and contenders. No names keep all.
func (s *Suite) Narrow(tasks, contenders []string) error {
	var taskErr, contenderErr error
	s.Tasks, taskErr = pick(s.Tasks, tasks, "task", func(t Task) string { return t.Name })
	s.Contenders, contenderErr = pick(s.Contenders, contenders, "contender", func(c Contender) string { return c.Name })
	return errors.Join(taskErr, contenderErr)
}

func pick[T any](all []T, wanted []string, kind string, nameOf func(T) string) (kept []T, err error) {
	var names []string
	for _, item := range all {
		if names = append(names, nameOf(item)); len(wanted) == 0 || slices.Contains(wanted, nameOf(item)) {
			kept = append(kept, item)
		}
	}
	for _, name := range wanted {
		if !slices.Contains(names, name) {
			return nil, driver.Usagef("the suite has no %s %q: %s", kind, name, yamlfile.Suggest(name, kind+"s", names))
		}
	}
	return kept, nil
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
