// The corpus is other people's workflows for the ralph-flow plugin. It is kept
// beside the repository, not in it.
package corpus

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ralphflow/ralphflow/test/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestEveryValidFilePassesDoctorAndRuns(t *testing.T) {
	dir, _ := filepath.Abs("../../../shared/corpus")
	index, err := os.ReadFile(filepath.Join(dir, "INDEX.tsv"))
	if err != nil {
		t.Skipf("the corpus is not here: %v", err)
	}
	model := &rig.Model{}
	model.Load("do* done\ncheck* pass")
	server := httptest.NewServer(model)
	t.Cleanup(server.Close)
	for _, row := range strings.Split(strings.TrimSpace(string(index)), "\n")[1:] {
		columns := strings.Split(row, "\t")
		t.Run(columns[0], func(t *testing.T) {
			t.Parallel()
			p, file := rig.NewProject(t, server.URL), filepath.Join(dir, columns[0])
			if columns[1] != "valid" {
				cmd := p.Command("ralphflow", "doctor", file)
				if out, _ := cmd.Output(); cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), "hint: ") {
					t.Errorf("%s, but doctor said:\n%s", columns[1], out)
				}
				return
			}
			p.Write(".ralph-flow/config.yaml", `model_map: {"anthropic/*": worker}`)
			p.Run("ralphflow", "doctor", file)
			runToCompletion(p, "start", file, "a task")
		})
	}
}

// runToCompletion approves every gate.
func runToCompletion(p *rig.Project, args ...string) {
	const paused = 3
	cmd := p.Command("ralphflow", args...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() == paused && strings.Contains(string(out), "Paused (gate)") {
		runToCompletion(p, "continue")
	} else if err != nil {
		p.Fatalf("%v\n%s", err, out)
	}
}
