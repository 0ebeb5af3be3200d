//go:build unix

package draft

import (
	"io/fs"
	"os"

	"github.com/google/renameio/v2"
)

// writeWhole leaves a file as it was, or with all of text.
func writeWhole(dir *os.Root, name, text string, mode fs.FileMode) error {
	return renameio.WriteFile(name, []byte(text), mode, renameio.WithRoot(dir))
}
