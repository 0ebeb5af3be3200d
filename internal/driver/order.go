package driver

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/workflow"
)

// MaxTask is the size of the longest task.
const MaxTask = 1 << 20

const maxGuidance = 32 << 10

// Order is what a run is started with.
type Order struct {
	Name       string
	Definition *workflow.Workflow
	Task       string
	// Vars overrides the definition's.
	Vars                 map[string]string
	Commit, PR, Worktree bool
	Choices
}

func (p *Project) describe(order Order) (engine.Start, error) {
	start := engine.Start{Run: newRunID(time.Now()), Workflow: order.Name, Task: strings.TrimSpace(order.Task), Commit: order.Commit || order.PR, PR: order.PR}
	switch {
	case start.Task == "" && order.Definition.NeedsTask:
		return start, Usagef(`%s needs a task. Say what you want done: ralphflow start %[1]s "your task"`, order.Name)
	case len(order.Task) > MaxTask:
		return start, Usagef("the task is over 1 MiB. Put the details in a file in the project, and name that file in the task")
	case !utf8.ValidString(start.Task) || strings.ContainsRune(start.Task, 0):
		return start, Usagef("the task is not UTF-8 text. Save it as UTF-8 and try again")
	}
	definition := *order.Definition
	definition.Vars = map[string]string{}
	maps.Copy(definition.Vars, order.Definition.Vars)
	declared := maps.Clone(definition.Vars)
	for _, child := range definition.Children {
		maps.Copy(declared, child.Vars)
	}
	for _, name := range slices.Sorted(maps.Keys(order.Vars)) {
		if _, ok := declared[name]; !ok {
			return start, Usagef("%s has no variable %q to set. Those under its vars are: [%s]",
				order.Name, name, strings.Join(slices.Sorted(maps.Keys(declared)), ", "))
		}
		definition.Vars[name] = order.Vars[name]
	}
	start.Definition = &definition
	var err error
	start.Guidance, err = readGuidance(filepath.Join(p.Root, "AGENTS.md"))
	return start, err
}

func readGuidance(path string) (string, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := ReadText(file, maxGuidance+utf8.UTFMax)
	if len(text) > maxGuidance {
		text = clip.Head(text, maxGuidance) + "\n[… read the rest in AGENTS.md …]"
	}
	return strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD")), err
}

// ReadText reads up to limit bytes of a text file, whatever editor saved it.
func ReadText(r io.Reader, limit int64) (string, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), limit))
	if int64(len(data)) == limit {
		return string(data), err
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n"), err
}

// newRunID sorts by time to the millisecond, and is all but unique across clones.
func newRunID(now time.Time) string {
	const digits = "0123456789abcdefghjkmnpqrstvwxyz"
	ms, n := now.Nanosecond()/1e6, len(digits)
	return fmt.Sprintf("%s-%c%c%c%c", now.UTC().Format("20060102-150405"), digits[ms/n], digits[ms%n], digits[rand.N(n)], digits[rand.N(n)])
}
