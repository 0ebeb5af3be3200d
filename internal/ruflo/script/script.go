// Package script calls the functions that a JavaScript file exports, JSON in
// and JSON out, in child processes that can be killed.
package script

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// File is a script as it is now. When its source changes it is loaded afresh.
type File struct{ Name, Source string }

// Call is one call of an exported function.
type Call struct {
	Function string
	Argument json.RawMessage
	// Timeout covers loading the file too, but not waiting for a process.
	Timeout time.Duration
	// Log receives what the script gives to console.
	Log func(line string)
	// RunTool answers the script's runTool. If it is nil, runTool throws.
	RunTool func(ctx context.Context, name string, arguments json.RawMessage) (json.RawMessage, error)
}

// Result is how a function returned.
type Result struct {
	Exported bool `json:"exported"`
	// Value is nil for undefined.
	Value json.RawMessage `json:"value,omitempty"`
}

// Exception is what a function threw. Any other error means that the script
// could not be loaded or had to be stopped.
type Exception string

func (e Exception) Error() string { return string(e) }

// host is all that a script can reach outside itself.
type host struct {
	log     func(line string)
	runTool func(name string, arguments json.RawMessage) (json.RawMessage, error)
}

func (c Call) host(ctx context.Context) host {
	return host{log: c.Log, runTool: func(name string, arguments json.RawMessage) (json.RawMessage, error) {
		if c.RunTool == nil {
			return nil, fmt.Errorf("runTool cannot be used in %s, only in executeTool", c.Function)
		}
		return c.RunTool(ctx, name, arguments)
	}}
}

// worker has one file loaded and makes one call at a time.
type worker interface {
	// call returns soon after ctx ends. After any error but an Exception, only stop is left.
	call(ctx context.Context, function string, argument json.RawMessage, h host) (Result, error)
	alive() bool
	stop()
}
