package host

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
)

// toolCall is what matters of a call to one of a host's own tools.
type toolCall struct {
	name string
	// command is the text for a shell, and dir where it runs.
	command, dir string
	// files are those that it sets out to change, as it names them.
	files []string
}

var (
	shellTools = []string{"bash", "powershell", "shell", "exec_command", "monitor"}
	editTools  = []string{"edit", "write", "multiedit", "notebookedit", "apply_patch", "patch"}
)

// call reads the three hosts' spellings of the same few arguments.
func (f firing) call() toolCall {
	var input struct {
		Command, Cmd, Workdir, PatchText, FilePath string
		File                                       string `json:"file_path"`
		Notebook                                   string `json:"notebook_path"`
	}
	_ = json.Unmarshal(f.ToolInput, &input) // Other tools have other shapes, and the rest is still read.
	call := toolCall{name: f.Tool, dir: f.Dir}
	text := cmp.Or(input.Command, input.Cmd, input.PatchText)
	switch name := strings.ToLower(f.Tool); {
	case slices.Contains(shellTools, name):
		call.command, call.dir = text, within(f.Dir, input.Workdir)
		if strings.Contains(text, "apply_patch") {
			call.files = patched(text)
		}
	case slices.Contains(editTools, name):
		call.files = patched(text)
		if file := cmp.Or(input.File, input.FilePath, input.Notebook); file != "" {
			call.files = append(call.files, file)
		}
	}
	return call
}

func (c toolCall) changesThings() bool { return c.command != "" || len(c.files) > 0 }

func (c toolCall) String() string {
	return strings.TrimSuffix(c.name+": "+cmp.Or(strings.Join(c.files, ", "), c.command), ": ")
}

// patched lists the files in a patch of Codex's format.
func patched(patch string) (files []string) {
	for line := range strings.Lines(patch) {
		for _, header := range []string{"*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"} {
			if file, found := strings.CutPrefix(line, header); found {
				files = append(files, strings.TrimSpace(file))
			}
		}
	}
	return files
}

func within(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// followLinks resolves as much of a path as exists.
func followLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(followLinks(parent), filepath.Base(path))
	}
	return path
}
