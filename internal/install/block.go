package install

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// appendBlock adds lines after a blank one. How it joins them lets cutBlock
// tell a missing file from an empty one, and from one with no final newline.
func (f *file) appendBlock(block string) {
	block = f.lines(block)
	switch {
	case !f.exists:
		f.set(block)
	case f.text == "" || strings.HasSuffix(f.text, "\n"):
		f.text += f.eol + block
	default:
		f.text += f.eol + f.eol + strings.TrimSuffix(block, f.eol)
	}
}

// cutBlock removes the whole lines from start to end, and what appendBlock put before them.
func (f *file) cutBlock(start, end int) {
	before, after := f.text[:start], f.text[end:]
	if before == "" && after == "" {
		f.remove()
		return
	}
	if rest := trimEOL(before); rest == "" || strings.HasSuffix(rest, "\n") {
		before = rest
	}
	if !strings.HasSuffix(f.text[:end], "\n") {
		before = trimEOL(before)
	}
	f.text = before + after
}

func trimEOL(text string) string {
	if rest, found := strings.CutSuffix(text, "\n"); found {
		return strings.TrimSuffix(rest, "\r")
	}
	return text
}

const (
	beginMark = "<!-- ralphflow:begin -->"
	endMark   = "<!-- ralphflow:end -->"
	// Every host gets the same text, since they can share a file.
	instructions = beginMark + `
## ralphflow

This project runs checked workflows with ralphflow, through the ralphflow_* tools where you have them.

- Start a run when the user asks for one. Then do what the tool's result says, and what each step's prompt says.
- A step passes only by ralphflow's checks. Never weaken a test or edit ` + "`.ralph-flow/runs/`" + ` to get past one.
- Only the user approves a gate, or cancels, resets or rewinds a run, by typing the command.
` + endMark + "\n"
)

// instructionFiles are all those that any host reads.
var instructionFiles = []string{"AGENTS.md", "AGENTS.override.md", "CLAUDE.md", ".claude/CLAUDE.md"}

// findInstructions returns the lines of the marked block, or nil.
func findInstructions(f *file) ([]int, error) {
	marks := regexp.MustCompile(`(?m)^<!-- ralphflow:(begin|end) -->[ \t\r]*(?:\n|\z)`).FindAllStringSubmatchIndex(f.text, 3)
	if len(marks) == 0 {
		return nil, nil
	}
	if len(marks) != 2 || f.text[marks[0][2]] != 'b' || f.text[marks[1][2]] != 'e' {
		return nil, fmt.Errorf("%s must have one line %s and then one line %s, or neither. Mend it", f.name, beginMark, endMark)
	}
	return []int{marks[0][0], marks[1][1]}, nil
}

// instructions leaves the block in the file that each installed host reads, and in no other.
func (j *job) instructions() error {
	files, spans, present := map[string]*file{}, map[*file][]int{}, map[string]bool{}
	for _, name := range instructionFiles {
		f, err := j.open(name)
		if err != nil {
			return err
		}
		if spans[f], err = findInstructions(f); err != nil {
			return err
		}
		// A file that holds only the block is not the user's.
		files[name], present[name] = f, f.exists && !slices.Equal(spans[f], []int{0, len(f.text)})
	}
	wanted := map[*file]bool{}
	for _, h := range hosts {
		if h.name == j.Host && j.Remove || h.name != j.Host && !j.has(h.recordFile()) {
			continue
		}
		// A host reads the first that is there, so a new file could hide the user's.
		name := instructionFiles[0]
		if i := slices.IndexFunc(h.reads, func(name string) bool { return present[name] }); i >= 0 {
			name = h.reads[i]
		}
		wanted[files[name]], present[name] = true, true
	}
	if wanted[files["AGENTS.md"]] && !files["AGENTS.md"].exists && present["CLAUDE.md"] {
		j.note("Codex needs AGENTS.md, and OpenCode reads that in place of CLAUDE.md. If you use OpenCode, list CLAUDE.md under instructions in opencode.json")
	}
	for f, span := range spans {
		switch {
		case wanted[f] && span == nil:
			f.appendBlock(instructions)
		case wanted[f]:
			ending := f.text[len(trimEOL(f.text[:span[1]])):]
			f.text = f.text[:span[0]] + f.lines(trimEOL(instructions)) + ending
		case span != nil:
			f.cutBlock(span[0], span[1])
		}
	}
	return nil
}
