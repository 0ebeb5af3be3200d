package proc

import "os"

// Signature is how the descendants of a process can be known, also from another process. It is stored with a run.
type Signature struct {
	PID int `json:"pid"`
	// Started tells the process from a later one with its pid.
	Started int64 `json:"started"`
	// Marker is in the environment of each command that it starts.
	Marker string `json:"marker"`
}

// Signature returns that of this process, whose commands have the watchdog's marker.
func (w *Watchdog) Signature() Signature { return Signature{os.Getpid(), ownStart(), w.marker} }
