package cli

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/cases"
	"github.com/ralphflow/ralphflow/internal/checkpoint"
	"github.com/ralphflow/ralphflow/internal/console"
	"github.com/ralphflow/ralphflow/internal/driver"
	"github.com/ralphflow/ralphflow/workflow"
)

func (a *app) initFrom(ctx context.Context, name string) error {
	project, err := a.project(ctx)
	if err != nil {
		return err
	}
	source, err := project.Library().Find(name)
	if err != nil {
		return driver.Usagef("%w", err)
	}
	library := project.Library()
	if source.File == name {
		library = around(source.File, library)
	}
	definition, err := library.Load(shorten(source))
	if err != nil {
		return driver.Usagef("%w", err)
	}
	folder := filepath.Join(project.Root, checkpoint.Folder)
	// What it needs comes first, so that the same command finishes a copy that was cut short.
	if !source.Builtin && existing(copyOf(source, folder).File) == "" {
		if err := a.copyNeeds(project, library, definition, folder); err != nil {
			return err
		}
	}
	if err := errors.Join(a.copyWorkflow(source, folder), a.writeSchema(folder)); err != nil {
		return err
	}
	a.out.Line(console.Plain, "Edit it, then check it: ralphflow doctor %s", source.Name)
	return nil
}

// around looks first where the children and agents of a file from elsewhere would be.
func around(file string, library workflow.Library) workflow.Library {
	dir, _ := filepath.Abs(filepath.Dir(file)) // The project was found from the current folder.
	agents := []string{filepath.Join(dir, "agents")}
	if filepath.Base(dir) == "workflows" {
		agents = append(agents, filepath.Join(filepath.Dir(dir), "agents"))
	}
	return workflow.Library{Dirs: append([]string{dir}, library.Dirs...), AgentDirs: append(agents, library.AgentDirs...)}
}

func copyOf(source workflow.Source, folder string) workflow.Source {
	return workflow.Source{Name: source.Name, File: filepath.Join(folder, "workflows", source.Name+".yaml")}
}

// copyWorkflow brings its cases too, unless the project has another workflow of that name.
func (a *app) copyWorkflow(source workflow.Source, folder string) error {
	text, err := source.Read()
	if err != nil {
		return err
	}
	// A person's own file is copied as it is: a line in front could hide its byte order mark.
	if source.Builtin {
		text = append([]byte(schemaLine), text...)
	}
	copied := copyOf(source, folder)
	kept := existing(copied.File) != ""
	if err := a.create(copied.File, text); err != nil || kept {
		return err
	}
	itsCases, err := cases.Beside(source).Read()
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return a.create(cases.Beside(copied).File, itsCases)
}

// copyNeeds copies the workflows that a definition calls and the agents that it names.
func (a *app) copyNeeds(project *driver.Project, from workflow.Library, definition *workflow.Workflow, folder string) error {
	children, err := lacking(project, from, workflow.Library.List, definition.Children)
	agents, agentsErr := lacking(project, from, workflow.Library.ListAgents, definition.Agents)
	if err := errors.Join(err, agentsErr); err != nil {
		return err
	}
	for _, child := range children {
		if err := a.copyWorkflow(child, folder); err != nil {
			return err
		}
	}
	for _, agent := range agents {
		text, err := agent.Read()
		if err == nil {
			err = a.create(filepath.Join(folder, "agents", agent.Name+".md"), text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// lacking returns the files of the needed names that are neither built in nor in the project.
// It refuses a name that stands for something else there.
func lacking[T any](project *driver.Project, from workflow.Library, list func(workflow.Library) ([]workflow.Source, error), needed map[string]T) (missing []workflow.Source, err error) {
	offered, err := list(from)
	present, presentErr := list(project.Library())
	if err := errors.Join(err, presentErr); err != nil {
		return nil, err
	}
	for _, source := range offered {
		if _, isNeeded := needed[source.Name]; !isNeeded || source.Builtin {
			continue
		}
		i := slices.IndexFunc(present, func(own workflow.Source) bool {
			return own.Name == source.Name && strings.HasPrefix(own.File, project.Root+string(filepath.Separator))
		})
		if i < 0 {
			missing = append(missing, source)
		} else if !sameText(source, present[i]) {
			return nil, driver.Usagef("it needs %s, and the project has another in %s. Nothing was copied. Rename one of them, and try again",
				relative(source.File), relative(present[i].File))
		}
	}
	return missing, nil
}

// sameText overlooks line endings and a byte order mark.
func sameText(a, b workflow.Source) bool {
	var texts [2]string
	for i, source := range []workflow.Source{a, b} {
		data, err := source.Read()
		if err == nil {
			texts[i], err = driver.ReadText(bytes.NewReader(data), 4*int64(len(data))+1)
		}
		if err != nil {
			return false
		}
	}
	return texts[0] == texts[1]
}
