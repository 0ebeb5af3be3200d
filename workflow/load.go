package workflow

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

// maxLevels is how many levels of children may lie below the top workflow.
const maxLevels = 5

// Load reads a workflow and, into its Children, all that it calls at any depth,
// and into its Agents those that any of them names.
// A name stands for one file throughout: the one beside s, else the library's.
// The mistakes of all the files come as one Diagnostics.
func (l Library) Load(s Source) (*Workflow, error) {
	ld := loader{files: map[string]*loadedFile{}}
	top, err := ld.open(s)
	if err != nil {
		return nil, fmt.Errorf("read workflow: %w", err)
	}
	if len(top.calls) > 0 {
		if ld.sources, err = l.indexFrom(s); err != nil {
			return nil, err
		}
		ld.names = slices.Sorted(maps.Keys(ld.sources))
		ld.follow(top, nil)
		ld.checkDepth(top, nil)
	}
	agents, err := ld.loadAgents(l)
	if err != nil {
		return nil, err
	}
	if mistakes := ld.mistakes(); len(mistakes) > 0 {
		return nil, mistakes
	}
	if children := ld.inOrder[1:]; len(children) > 0 {
		top.workflow.Children = map[string]*Workflow{}
		for _, child := range children {
			top.workflow.Children[child.name] = child.workflow
		}
	}
	top.workflow.Agents = agents
	return top.workflow, nil
}

// loader reads each file of a run once, however many steps call it.
type loader struct {
	sources map[string]Source
	names   []string
	files   map[string]*loadedFile
	// inOrder starts with the top file.
	inOrder []*loadedFile
	// inAgents are the mistakes in agents' files.
	inAgents Diagnostics
}

// loadedFile is as much of a workflow as could be read.
type loadedFile struct {
	name     string
	workflow *Workflow
	references
	// err gives the file's mistakes so far.
	err func() error
	// sound has the calls that lead to a file, and not round in a cycle.
	sound []call
	// following is set while the files that it calls are being read.
	following bool
	checkedAt [maxLevels + 1]bool
}

func (ld *loader) open(s Source) (*loadedFile, error) {
	src, err := s.Read()
	if err != nil {
		return nil, err
	}
	file := &loadedFile{name: s.Name}
	if f, err := yamlfile.Parse(s.File, src); err != nil {
		file.err = func() error { return err }
	} else {
		file.workflow, file.references = readWorkflow(f.Root())
		file.err = f.Err
	}
	ld.files[s.Name], ld.inOrder = file, append(ld.inOrder, file)
	return file, nil
}

// follow reads all that file calls. The chain names its callers from the top.
func (ld *loader) follow(file *loadedFile, chain []string) {
	chain = append(chain, file.name)
	file.following = true
	for _, c := range file.calls {
		child, known := ld.files[c.name]
		if known && child.following {
			c.at.Fail("a workflow cannot call itself: "+arrows(chain[slices.Index(chain, c.name):], c.name),
				"repeat work with on_fail or on_pass; if another workflow of this name is meant, rename one of the two")
			continue
		}
		if !known {
			if child = ld.openChild(c); child == nil {
				continue
			}
			ld.follow(child, chain)
		}
		file.sound = append(file.sound, c)
	}
	file.following = false
}

func (ld *loader) openChild(c call) *loadedFile {
	source, found := ld.sources[c.name]
	if !found {
		c.at.FailUnknown("there is no workflow "+yamlfile.Quote(c.name), c.name, "available", ld.names)
		return nil
	}
	child, err := ld.open(source)
	if err != nil {
		c.at.Fail("the workflow "+yamlfile.Quote(c.name)+" cannot be read", err.Error())
	}
	return child
}

// checkDepth looks at a file once for each level that it is called at, and not
// once for each way there, of which there can be billions.
func (ld *loader) checkDepth(file *loadedFile, chain []string) {
	level := len(chain)
	if file.checkedAt[level] {
		return
	}
	file.checkedAt[level] = true
	chain = append(chain, file.name)
	for _, c := range file.sound {
		if level < maxLevels {
			ld.checkDepth(ld.files[c.name], chain)
		} else {
			c.at.Fail(fmt.Sprintf("workflows are nested more than %d deep: %s", maxLevels, arrows(chain, c.name)),
				"move the steps of one of them into its caller")
		}
	}
}

func (ld *loader) mistakes() Diagnostics {
	var all Diagnostics
	for _, file := range ld.inOrder {
		all = append(all, diagnosticsOf(file.err())...)
	}
	return append(all, ld.inAgents...)
}

func arrows(chain []string, last string) string {
	return strings.Join(chain, " → ") + " → " + last
}
