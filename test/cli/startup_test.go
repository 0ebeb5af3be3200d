//go:build unix && !race

package cli_test

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/ralphflow/ralphflow/test/internal/rig"
)

// Hosts start the program at every tool call, and what it makes then it keeps for a whole run.
func TestNoPackageOfOursDoesMuchAtTheStart(t *testing.T) {
	p := rig.NewProject(t, "")
	p.Env = append(p.Env, "GODEBUG=inittrace=1")
	inits := regexp.MustCompile(`init (github.com/ralphflow/\S+) .* (\d+) bytes`).FindAllStringSubmatch(p.Run("ralphflow", "--version"), -1)
	if len(inits) == 0 {
		t.Fatal("the runtime reported nothing")
	}
	for _, init := range inits {
		if bytes, _ := strconv.Atoi(init[2]); bytes > 64<<10 {
			t.Errorf("%s allocates %d bytes; see package lazy", init[1], bytes)
		}
	}
}
