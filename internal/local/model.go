// Package local serves a model from this machine, through llama.cpp's llama-server.
package local

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// Prefix starts the name of a local model.
const Prefix = "local/"

// ErrNoServer is the error for a machine without llama.cpp.
var ErrNoServer = errors.New(`a local model needs llama.cpp's llama-server, which is not on PATH. Any one of these installs it:
  brew install llama.cpp
  conda install -c conda-forge llama.cpp
  a download from https://github.com/ggml-org/llama.cpp/releases`)

// Model is one that llama-server can be asked for.
type Model struct {
	program string
	// flag and source say where llama-server gets it; label is for people.
	flag, source, label string
}

// Find checks a name, less its Prefix, and starts and contacts nothing. The name is a Hugging Face
// repository, OWNER/NAME[:QUANT], or the path of a .gguf file, which may start at dir or with ~/ at home.
func Find(name, dir, home string) (Model, error) {
	m := Model{flag: "--hf-repo", source: name, label: name}
	var err error
	if strings.EqualFold(filepath.Ext(name), ".gguf") {
		m.flag, m.label = "--model", filepath.Base(name)
		m.source, err = findFile(name, dir, home)
	} else if !regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*(:[\w.-]+)?$`).MatchString(name) {
		err = fmt.Errorf("%q is neither a Hugging Face repository nor a .gguf file. Write %sOWNER/NAME, %[2]sOWNER/NAME:QUANT or %[2]sPATH.gguf", Prefix+name, Prefix)
	}
	program, missing := exec.LookPath("llama-server")
	if missing != nil {
		err = errors.Join(err, ErrNoServer)
	}
	m.program = program
	return m, err
}

func findFile(name, dir, home string) (string, error) {
	path := name
	if rest, found := strings.CutPrefix(name, "~/"); found {
		path = filepath.Join(home, rest) // No shell expands it in the middle of a word.
	} else if !filepath.IsAbs(name) {
		path = filepath.Join(dir, name)
	}
	switch {
	case isFile(path):
		return filepath.Abs(path)
	case isFile("/" + name):
		return "", fmt.Errorf("there is no model file %s. An absolute path keeps its own slash: %s/%s", path, Prefix, name)
	}
	return "", fmt.Errorf("there is no model file %s. Name one that exists, or a Hugging Face repository as %sOWNER/NAME", path, Prefix)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
