package rig

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
)

// Alive reports whether a process is running, which a zombie (Z) is not, nor one that is being reaped (X).
func Alive(pid int) bool {
	if _, err := os.Stat("/proc/self"); err != nil {
		state, err := exec.Command("ps", "-o", "state=", "-p", strconv.Itoa(pid)).Output()
		return err == nil && !strings.Contains(string(state), "Z")
	}
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ") && !strings.Contains(string(stat), ") X ")
}
