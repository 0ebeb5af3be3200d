package draft

import (
	"io/fs"
	"os"
)

// writeWhole is not atomic here, as renameio is not.
func writeWhole(dir *os.Root, name, text string, mode fs.FileMode) error {
	return dir.WriteFile(name, []byte(text), mode)
}
