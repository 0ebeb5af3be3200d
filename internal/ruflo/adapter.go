package ruflo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/ruflo/script"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

const maxScript = 4 << 20

// adapter translates for one invocation.
type adapter interface {
	// parse returns a Chat request.
	parse(ctx context.Context, input json.RawMessage, mode strictness) (object, error)
	// format returns nil if the adapter has no format of its own.
	format(ctx context.Context, reply *completion) (object, error)
	// execute returns nil if the adapter leaves the call to others.
	execute(ctx context.Context, call toolCall) (json.RawMessage, error)
}

// misread is a failure to parse that a lenient attempt might not meet.
type misread struct{ error }

func (in *invocation) find(name string) (adapter, error) {
	if convert := builtins[name]; convert != nil {
		return builtin{convert, in.limits.ParseTimeout}, nil
	}
	dir := config.AdapterDir(in.service.root)
	source, err := readScript(dir, name)
	switch {
	case name == "":
		return nil, fmt.Errorf("the request names no adapter; the adapters are %s", strings.Join(adapterNames(dir), ", "))
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("unknown adapter %s; %s; your own go in %s", yamlfile.Quote(name),
			yamlfile.Suggest(name, "the adapters are", adapterNames(dir)), filepath.Join(config.AdapterDir(""), "NAME.js"))
	case err != nil:
		return nil, fmt.Errorf("cannot read the adapter %s: %w; it must be a plain file inside %s", name, err, config.AdapterDir(""))
	}
	return scripted{in, script.File{Name: name + ".js", Source: source}}, nil
}

// readScript follows no link out of dir.
func readScript(dir, name string) (string, error) {
	if !config.IsAdapterName(name) {
		return "", fs.ErrNotExist
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	switch info, err := root.Stat(name + ".js"); {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it is not a file")
	case info.Size() > maxScript:
		return "", fmt.Errorf("it is over %d MB", maxScript>>20)
	}
	source, err := root.ReadFile(name + ".js")
	return string(source), err
}

func adapterNames(dir string) []string {
	names := slices.Sorted(maps.Keys(builtins))
	files, _ := os.ReadDir(dir) // Most projects have no such folder.
	for _, file := range files {
		if name, isScript := strings.CutSuffix(file.Name(), ".js"); isScript && config.IsAdapterName(name) && builtins[name] == nil {
			names = append(names, name)
		}
	}
	return names
}
