//go:build unix

package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/testscript"
)

// evil has an OSC, a CSI and a DCS, in their 7-bit and C1 forms, and the lone controls that move or reorder text.
const evil = "A\x1b]52;c;eA==\x07B\x1b[2J\x1b[8mC\x1bP$q\x1b\\D\u009d0;t\u009c\u009b2JE\b\x0c\x0e\x7f\u0085\u202e\u2066\u200f\rZ"

// ours matches the colours and cursor movements of the live view, and a terminal's line ends.
var ours = regexp.MustCompile(`\x1b\[(0|1|2|3[1236])m|\r?\x1b\[\d*[ABJK]|\r\n`)

func TestForeignTextCommandsNoTerminal(t *testing.T) {
	p := params("testdata/escapes")
	p.Setup = func(env *testscript.Env) error {
		env.Vars = append(env.Vars, "EVIL="+evil)
		script, _ := os.ReadFile(filepath.Join(env.WorkDir, "model"))
		if err := os.WriteFile(filepath.Join(env.WorkDir, "model"), []byte(strings.ReplaceAll(string(script), "<evil>", evil)), 0o600); err != nil {
			return err
		}
		return setUp(env)
	}
	// "harmless CODE ARGS" runs a command on a terminal. It must print the text, and none of the controls.
	p.Cmds["harmless"] = func(ts *testscript.TestScript, _ bool, args []string) {
		spawn(ts, false, append([]string{"t", "-tty"}, args[1:]...))
		reap(ts, false, []string{"t", args[0]})
		printed := ours.ReplaceAllString(worldOf(ts).spawned["t"].text(), "\n")
		control := func(r rune) bool {
			return r != '\n' && r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
		}
		if strings.ContainsFunc(printed, control) || !utf8.ValidString(printed) || !strings.Contains(printed, "2JE") {
			ts.Fatalf("printed %q", printed)
		}
	}
	testscript.Run(t, p)
}
