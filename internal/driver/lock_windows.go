package driver

import "github.com/ralphflow/ralphflow/internal/proc"

func startWatchdog(string) (*proc.Watchdog, error) { return proc.StartWatchdog() }
