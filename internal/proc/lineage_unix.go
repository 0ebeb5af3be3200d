//go:build unix

package proc

import "os"

// IsAncestor reports whether this process descends from the signed one, or from any that has its marker.
func (s Signature) IsAncestor() bool {
	for p, ok := inspect(os.Getppid()); ok; p, ok = inspect(p.parent) {
		if p.identity == (identity{s.PID, s.Started}) || hasEnv(p.pid, s.Marker) {
			return true
		}
		if p.parent == 0 {
			break
		}
	}
	return false
}
