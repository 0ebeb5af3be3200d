package proc

import "os"

// ServeWatchdog returns at once, since Windows has no watchdog.
func ServeWatchdog() {}

func (w *Watchdog) start([]*os.File) error { return nil }
