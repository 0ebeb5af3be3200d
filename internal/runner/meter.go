package runner

import "github.com/ralphflow/ralphflow/engine"

// tally is tokens and dollars. Cached tokens are part of the input.
type tally struct {
	Input      int     `json:"input,omitempty"`
	Cached     int     `json:"cached,omitempty"`
	CacheWrite int     `json:"cache_write,omitempty"`
	Output     int     `json:"output,omitempty"`
	Cost       float64 `json:"cost,omitempty"`
}

func (a tally) plus(b tally) tally {
	return tally{a.Input + b.Input, a.Cached + b.Cached, a.CacheWrite + b.CacheWrite, a.Output + b.Output, a.Cost + b.Cost}
}

// beyond is what a has more of than b.
func (a tally) beyond(b tally) tally {
	return tally{max(a.Input-b.Input, 0), max(a.Cached-b.Cached, 0), max(a.CacheWrite-b.CacheWrite, 0), max(a.Output-b.Output, 0), max(a.Cost-b.Cost, 0)}
}

func (a tally) usage() engine.Usage {
	return engine.Usage{InputTokens: a.Input, CachedTokens: a.Cached, CacheWriteTokens: a.CacheWrite, OutputTokens: a.Output}
}

// meter turns a session's running totals into amounts that are each counted once.
type meter struct {
	// Total is the last that the program gave, and Since what has been counted after it.
	Total tally `json:"total"`
	Since tally `json:"since"`
}

// read returns the part of a new total that has not been counted.
func (m meter) read(total tally) tally {
	if m.Total.beyond(total) != (tally{}) { // The program has lost its count.
		m.Total = tally{}
	}
	return total.beyond(m.Total.plus(m.Since))
}
