// These tests hold the public packages to what has been released.
package api

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

const golden = "testdata/api.txt"

var update = flag.Bool("update", false, "add new declarations to "+golden)

func TestThePublicAPIOnlyGrows(t *testing.T) {
	data, err := os.ReadFile(golden)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\r' || r == '\n' })
	present := list(t).lines
	if gone := without(promised, present); len(gone) > 0 {
		t.Fatalf("Programs rely on these declarations, which were removed or changed. Put them back, and add new names beside them:\n%s",
			strings.Join(gone, "\n"))
	}
	switch added := without(present, promised); {
	case len(added) == 0:
	case *update:
		if err := os.WriteFile(golden, []byte(strings.Join(present, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	default:
		t.Errorf("These declarations are new. If they can stay for ever, record them: go test ./test/api -update\n%s", strings.Join(added, "\n"))
	}
}

func TestThePublicAPINamesOnlyItsOwnTypesAndTheStandardLibrarys(t *testing.T) {
	for _, leak := range list(t).leaks {
		t.Error(leak)
	}
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}
