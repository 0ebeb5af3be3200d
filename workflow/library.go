package workflow

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

//go:embed builtin/*.yaml builtin/agents/*.md builtin/cases/*.yaml
var builtins embed.FS

const (
	builtinDir      = "builtin"
	builtinAgentDir = "builtin/agents"
)

// Source is where a workflow or an agent is written.
type Source struct {
	// Name is the file's name without its extension.
	Name string `json:"name"`
	// File is a path on disk, or for a built-in a path inside the program.
	File string `json:"file"`
	// Builtin is set for one that comes with ralphflow.
	Builtin bool `json:"builtin"`
}

// Read returns the file's bytes, and is the only way to those of a built-in. Of a
// file over 1 MiB it returns just enough for Parse to refuse it.
func (s Source) Read() ([]byte, error) {
	if s.Builtin {
		return builtins.ReadFile(s.File)
	}
	return yamlfile.ReadFile(s.File)
}

// Library finds workflows and agents by name. The zero Library has the built-ins.
// It keeps nothing, so each call sees the files as they are.
type Library struct {
	// Dirs are searched in order, .yaml before .yml, and then the built-ins.
	// They need not exist.
	Dirs []string
	// AgentDirs are searched in the same way for NAME.md.
	AgentDirs []string
}

// Find returns the file at a path, or else the workflow with that name. A file
// with no extension hides a name only if it is YAML that has steps.
func (l Library) Find(nameOrPath string) (Source, error) {
	file := Source{Name: nameOf(nameOrPath), File: nameOrPath}
	info, err := os.Stat(nameOrPath)
	isFile := err == nil && info.Mode().IsRegular()
	if isFile && (file.Name != nameOrPath || hasSteps(nameOrPath)) {
		return file, nil
	}

	sources, err := l.List()
	if err != nil {
		return Source{}, err
	}
	var names []string
	for _, source := range sources {
		if source.Name == nameOrPath {
			return source, nil
		}
		names = append(names, source.Name)
	}
	if isFile {
		return file, nil // Load will say what is wrong with it.
	}
	return Source{}, fmt.Errorf("no workflow or file is called %q; %s", nameOrPath, yamlfile.Suggest(file.Name, "available", names))
}

// List returns, in order of name, the workflow that each name stands for.
func (l Library) List() ([]Source, error) {
	sources, err := l.index(nil)
	return byName(sources), err
}

func byName(sources map[string]Source) []Source {
	return slices.SortedFunc(maps.Values(sources), func(a, b Source) int { return strings.Compare(a.Name, b.Name) })
}

// index gives each name to the first that has it: of preferred, then of the library.
func (l Library) index(preferred []Source) (map[string]Source, error) {
	candidates := slices.Clone(preferred)
	for _, dir := range l.Dirs {
		found, err := sourcesIn(dir, hasYAMLExtension)
		if err != nil {
			return nil, fmt.Errorf("list workflows: %w", err)
		}
		candidates = append(candidates, found...)
	}
	return firstOfEachName(append(candidates, builtinSources(builtinDir)...)), nil
}

func firstOfEachName(candidates []Source) map[string]Source {
	first := map[string]Source{}
	for _, source := range slices.Backward(candidates) {
		first[source.Name] = source
	}
	return first
}

// indexFrom is the index as the steps of a run of top see it.
func (l Library) indexFrom(top Source) (map[string]Source, error) {
	if top.Builtin {
		return l.index(builtinSources(builtinDir))
	}
	return Library{Dirs: append([]string{filepath.Dir(top.File)}, l.Dirs...)}.index(nil)
}

func builtinSources(dir string) (sources []Source) {
	entries, _ := builtins.ReadDir(dir) // The compiler saw to it that the folder is there.
	for _, entry := range entries {
		if !entry.IsDir() {
			sources = append(sources, Source{Name: nameOf(entry.Name()), File: path.Join(dir, entry.Name()), Builtin: true})
		}
	}
	return sources
}

// sourcesIn lists a folder by file name, which puts .yaml before .yml.
func sourcesIn(dir string, wanted func(file string) bool) ([]Source, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var sources []Source
	for _, entry := range entries {
		// Hidden files are editors' locks and macOS metadata.
		if !wanted(entry.Name()) || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		// A broken link stays, so that it fails instead of giving way to another.
		file := filepath.Join(dir, entry.Name())
		if info, err := os.Stat(file); err != nil || info.Mode().IsRegular() {
			sources = append(sources, Source{Name: nameOf(file), File: file})
		}
	}
	return sources, nil
}

func hasYAMLExtension(file string) bool {
	ext := filepath.Ext(file)
	return ext == ".yaml" || ext == ".yml"
}

func nameOf(file string) string {
	return strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
}

func hasSteps(file string) bool {
	src, err := yamlfile.ReadFile(file)
	if err != nil {
		return false
	}
	f, err := yamlfile.Parse(file, src)
	return err == nil && !f.Root().Object(topSchema).Get("steps").Absent()
}
