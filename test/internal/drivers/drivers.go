// Package drivers ends the background processes of a test's runs.
package drivers

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/ralphflow/ralphflow/test/internal/rig"
)

// Stop cancels the project's run, and leaves no driver to write in the test's folders while they are being removed.
func Stop(p *rig.Project) {
	_ = p.Command("ralphflow", "cancel").Run() // Most runs have ended.
	// The home is beside the project, and has the runs of one that is no repository.
	_ = filepath.WalkDir(filepath.Dir(p.Dir), func(path string, _ fs.DirEntry, _ error) error {
		if filepath.Base(path) == "driver.json" {
			awaitExit(p, path)
		}
		return nil
	})
}

func awaitExit(p *rig.Project, signature string) {
	var driver struct{ PID int }
	data, err := os.ReadFile(signature)
	if err == nil {
		err = json.Unmarshal(data, &driver)
	}
	if err != nil {
		p.Fatal(err)
	}
	for deadline := time.Now().Add(time.Minute); rig.Alive(driver.PID); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("the driver of %s is still running", filepath.Dir(signature))
		}
	}
}
