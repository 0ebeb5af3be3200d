package ledger

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ralphflow/ralphflow/engine"
)

// Grouping names the group that an entry is in, or is "" to leave the entry out.
type Grouping func(Entry) string

// Groupings are the ways to sum the ledger up. Days are local.
var Groupings = map[string]Grouping{
	"day":          func(e Entry) string { return e.Time.Local().Format(time.DateOnly) },
	"model":        func(e Entry) string { return e.Model },
	"run":          func(e Entry) string { return e.Run },
	"conversation": func(e Entry) string { return e.Conversation },
}

// Sum is the usage of many calls.
type Sum struct {
	engine.Usage
	// KnownCost is that of the calls that have a price, and Unpriced counts the rest.
	KnownCost float64 `json:"known_cost_usd"`
	Unpriced  int     `json:"unpriced_calls"`
}

// SumOf is the sum of one usage.
func SumOf(u engine.Usage) Sum {
	if u.CostUSD == nil {
		return Sum{Usage: u, Unpriced: u.Calls}
	}
	return Sum{Usage: u, KnownCost: *u.CostUSD}
}

// Plus returns the sum of both.
func (s Sum) Plus(other Sum) Sum {
	if other == (Sum{}) { // Usage.Add would take it for calls of unknown cost.
		return s
	}
	return Sum{s.Add(other.Usage), s.KnownCost + other.KnownCost, s.Unpriced + other.Unpriced}
}

func (s *Sum) add(u engine.Usage) { *s = s.Plus(SumOf(u)) }

// Group is the calls of one day, model, run or conversation.
type Group struct {
	Name string `json:"name"`
	Sum
	last time.Time
}

// Report is the ledger summed up.
type Report struct {
	// Groups ends with the one that was used last.
	Groups []Group `json:"groups"`
	Total  Sum     `json:"total"`
	// Skipped counts the lines that are damaged, or of a later format.
	Skipped int `json:"skipped_lines"`
}

// Report sums up the entries from a time on.
func (l Ledger) Report(by Grouping, since time.Time) (Report, error) {
	months, err := l.months(since)
	if err != nil {
		return Report{}, err
	}
	report := Report{Total: Sum{Usage: engine.Usage{CostUSD: new(0.0)}}}
	groups := map[string]Group{}
	for _, path := range months {
		skipped, err := read(path, func(e Entry) {
			name := by(e)
			if name == "" || e.Time.Before(since) {
				return
			}
			group := groups[name]
			group.Name = name
			group.add(e.Usage)
			if e.Time.After(group.last) {
				group.last = e.Time
			}
			groups[name] = group
			report.Total.add(e.Usage)
		})
		if err != nil {
			return Report{}, err
		}
		report.Skipped += skipped
	}
	report.Groups = slices.AppendSeq([]Group{}, maps.Values(groups))
	slices.SortFunc(report.Groups, func(a, b Group) int { return cmp.Or(a.last.Compare(b.last), cmp.Compare(a.Name, b.Name)) })
	return report, nil
}

// months returns the files that may have entries from a time on.
func (l Ledger) months(since time.Time) (paths []string, err error) {
	if l.dir == "" {
		return nil, errNoHome
	}
	files, err := os.ReadDir(l.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		if month, err := time.Parse(monthLayout+extension, file.Name()); err == nil && month.AddDate(0, 1, 0).After(since) {
			paths = append(paths, filepath.Join(l.dir, file.Name()))
		}
	}
	return paths, err
}

// read ignores a last line that has no end: its writer may still be at work.
func read(path string, use func(Entry)) (skipped int, err error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	for lines := bufio.NewReader(f); ; {
		text, err := lines.ReadBytes('\n')
		var l line
		switch {
		case errors.Is(err, io.EOF):
			return skipped, nil
		case err != nil:
			return skipped, err
		case len(bytes.TrimSpace(text)) == 0:
		case json.Unmarshal(text, &l) != nil || l.Version != version:
			skipped++
		default:
			use(l.Entry)
		}
	}
}
