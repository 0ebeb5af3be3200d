package runfiles

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/adrg/frontmatter"
	"gopkg.in/yaml.v3"

	"github.com/ralphflow/ralphflow/artifacts"
	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/words"
)

// Header is the frontmatter of state.md. It holds no free text, because an
// indented "---" inside a value would end it.
type Header struct {
	V         int           `yaml:"v" json:"-"`
	Run       string        `yaml:"run" json:"run"`
	Workflow  string        `yaml:"workflow" json:"workflow"`
	Status    engine.Status `yaml:"status" json:"status"`
	Step      string        `yaml:"step" json:"step"`
	Phase     string        `yaml:"phase" json:"phase"`
	FailCount int           `yaml:"fail_count" json:"fail_count"`
}

// HeaderOf returns the frontmatter for a state.
func HeaderOf(s engine.State) Header {
	s = s.Focus()
	return Header{engine.Version, s.Start.Run, s.Start.Workflow, s.Status, path.Base(s.Attempt.Step), s.Phase(), s.Steps[s.Attempt.Step].FailCount}
}

// Finished returns the header of a run that is known to have ended, which is
// much quicker than folding its log.
func (s Store) Finished(run string) (header Header, ok bool) {
	file, err := os.Open(filepath.Join(s.Dir(run), stateFile))
	if err != nil {
		return Header{}, false
	}
	defer file.Close()
	_, err = frontmatter.MustParse(file, &header, frontmatter.NewFormat("---", "---", yaml.Unmarshal))
	return header, err == nil && header.Status.Finished()
}

func renderState(s engine.State) []byte {
	header, err := yaml.Marshal(HeaderOf(s))
	if err != nil {
		panic(err) // A Header is only strings and numbers.
	}
	var m markdown
	m.printf("---\n%s---\n\n", header)
	m.overview(s)
	return m.Bytes()
}

// overview is how both state.md and the report begin.
func (m *markdown) overview(s engine.State) {
	status := artifacts.StatusOf(s)
	m.printf("# %s: %s\n\n", escape(status.Workflow), escape(words.Standing(s)))
	m.block("", status.Task)
	if status.Status == engine.Paused {
		m.block(words.Pause(s.Hold.Reason, s.Hold.Gate), status.Reason)
	}
	if status.Next != "" {
		m.printf("Next: %s\n\n", code(status.Next))
	}
	m.printf("| Step | Status | Attempts |\n|---|---|--:|\n")
	for _, step := range status.AllSteps() {
		m.printf("| %s | %s | %d |\n", escape(step.ID), strings.TrimSuffix(step.Status+": "+words.Tally(step), ": "), step.Attempts)
	}
	m.printf("\nRun %s: %s, %s.\n", code(status.Run), words.Count(s.Attempts, "attempt"), words.Spent(s.Elapsed, s.Usage))
}
