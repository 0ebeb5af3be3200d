package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/cases"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/workflow"
)

const (
	usualFolder   = ".ralph-flow/workflows"
	workflowsKind = "workflows/"
	casesKind     = workflowsKind + cases.Folder + "/"
	agentsKind    = "agents/"
)

var (
	// copyName is all that is ever written or removed under .ralph-flow.
	copyName = lazy.Regexp(`^(workflows/(cases/)?[\pL\pN_][\pL\pM\pN_.-]*\.ya?ml|agents/[\pL\pN_][\pL\pM\pN_-]*\.md)$`)
	// A file that does not parse is still meant as a workflow if it has this.
	stepsKey = lazy.Regexp(`(?m)(^\x{FEFF}?|[{,]\s*)["']?steps["']?\s*:`)
)

// Project is where workflows are added.
type Project struct {
	Root string
	// Env is git's environment.
	Env []string
}

// Offer is what an address has at one commit.
type Offer struct {
	Address
	Commit string
	// Files are by their path under .ralph-flow.
	Files map[string]File
	// Skipped says which files cannot be taken, and why.
	Skipped []string
}

// File is a valid workflow or agent, or a workflow's cases.
type File struct {
	Content []byte
	summary summary
}

// Fetch downloads the workflows at an address, with their children, agents and cases, and checks them.
func (p Project) Fetch(ctx context.Context, from Address) (*Offer, error) {
	if err := from.check(); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "ralphflow-add-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	c, err := p.clone(ctx, from, filepath.Join(scratch, "git"))
	if err != nil {
		return nil, err
	}
	s := stage{clone: c, files: map[string][]byte{}, dir: filepath.Join(scratch, "files"), offer: &Offer{Address: from, Commit: c.commit, Files: map[string]File{}}}
	tops, library, err := s.find(ctx)
	if err != nil {
		return nil, err
	}
	return s.offer, s.take(tops, library)
}

func isYAML(file string) bool { return path.Ext(file) == ".yaml" || path.Ext(file) == ".yml" }

// find returns the workflows that the address names, and where their children and agents are.
func (s *stage) find(ctx context.Context) (tops []workflow.Source, library workflow.Library, err error) {
	at := s.offer.Path
	dirs := []string{path.Join(at, usualFolder), path.Join(at, ".opencode/ralph-flow/workflows"), path.Join(at, "workflows"), path.Clean(at)}
	looked := strings.Join(dirs[:3], ", ") + " or " + cmp.Or(at, "the root")
	if isYAML(at) {
		dirs, looked = []string{path.Dir(at)}, at
	}
	for _, dir := range dirs {
		files, err := s.copy(ctx, dir, workflowsKind)
		if err != nil {
			return nil, library, err
		}
		for _, file := range files {
			if file == at || !isYAML(at) && stepsKey().Match(s.files[file]) {
				tops = append(tops, workflow.Source{Name: stem(file), File: s.onDisk(file)})
			}
		}
		if len(tops) > 0 {
			library, err = s.surroundings(ctx, dir)
			return tops, library, err
		}
	}
	return nil, library, driver.Usagef("%s", strings.Join(append(s.offer.Skipped,
		"there is no workflow at "+looked+". Name a file or a folder, as in URL//ci/ship.yaml"), "\n"))
}

func (s *stage) surroundings(ctx context.Context, dir string) (library workflow.Library, err error) {
	for _, each := range slices.Compact([]string{dir, usualFolder}) {
		if _, err := s.copy(ctx, each, workflowsKind); err != nil {
			return library, err
		}
		if _, err := s.copy(ctx, path.Join(each, cases.Folder), casesKind); err != nil {
			return library, err
		}
		library.Dirs = append(library.Dirs, s.onDisk(each))
	}
	for _, each := range slices.Compact([]string{path.Join(dir, "agents"), path.Join(path.Dir(dir), "agents"), ".ralph-flow/agents"}) {
		if _, err := s.copy(ctx, each, agentsKind); err != nil {
			return library, err
		}
		library.AgentDirs = append(library.AgentDirs, s.onDisk(each))
	}
	return library, nil
}

// take adds to the offer each top and all that it needs, except for built-ins.
func (s *stage) take(tops []workflow.Source, library workflow.Library) error {
	workflows, err := library.List()
	agents, agentsErr := library.ListAgents()
	if err := errors.Join(err, agentsErr); err != nil {
		return err
	}
	for _, top := range tops {
		w, err := library.Load(top)
		if mistakes, ok := errors.AsType[workflow.Diagnostics](err); ok {
			for i := range mistakes {
				mistakes[i].File = s.inRepository(mistakes[i].File)
			}
		}
		if err != nil {
			return err
		}
		s.addWorkflow(top, w)
		for _, source := range workflows {
			if child := w.Children[source.Name]; child != nil {
				s.addWorkflow(source, child)
			}
		}
		for _, source := range agents {
			if agent, used := w.Agents[source.Name]; used {
				s.add(agentsKind, source, describeAgent(agent))
			}
		}
	}
	return s.refuseTwins()
}

func (s *stage) addWorkflow(source workflow.Source, w *workflow.Workflow) {
	s.add(workflowsKind, source, describeWorkflow(w))
	s.add(casesKind, cases.Beside(source), nil)
}

// add passes over a built-in, and a file that the repository does not have.
func (s *stage) add(kind string, source workflow.Source, runs summary) {
	if content, staged := s.files[s.inRepository(source.File)]; staged && !source.Builtin {
		s.offer.Files[kind+filepath.Base(source.File)] = File{Content: content, summary: runs}
	}
}

// refuseTwins sees to it that a name stands for the file that was shown, on any file system.
func (s *stage) refuseTwins() error {
	seen := map[string]string{}
	for _, file := range slices.Sorted(maps.Keys(s.offer.Files)) {
		name := strings.ToLower(strings.TrimSuffix(file, path.Ext(file)))
		if twin, taken := seen[name]; taken {
			return fmt.Errorf("%s and %s would have one name. Name only one, as in URL//FILE", twin, file)
		}
		seen[name] = file
	}
	return nil
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }
