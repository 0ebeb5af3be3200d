//go:build unix

package cli_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestFanningOut(t *testing.T) { testscript.Run(t, params("testdata/fan")) }
