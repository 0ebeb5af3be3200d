//go:build unix

package cli_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMemory(t *testing.T) {
	testscript.Run(t, params("testdata/memory"))
}
