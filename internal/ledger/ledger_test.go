package ledger

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/engine"
)

var noon = time.Date(2026, time.March, 1, 12, 0, 0, 0, time.Local)

func newLedger(t *testing.T) Ledger {
	state := t.TempDir()
	return Open(func(name string) string { return map[string]string{"XDG_STATE_HOME": state}[name] })
}

func call(cost *float64) engine.Usage {
	return engine.Usage{Calls: 1, InputTokens: 10, CachedTokens: 4, OutputTokens: 2, CostUSD: cost}
}

func add(t *testing.T, l Ledger, entries ...Entry) {
	t.Helper()
	for _, e := range entries {
		if err := l.Append(e); err != nil {
			t.Error(err)
		}
	}
}

func report(t *testing.T, l Ledger, by string, since time.Time) Report {
	t.Helper()
	r, err := l.Report(Groupings[by], since)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAnEntryIsOneLineInThePrivateFileOfItsMonth(t *testing.T) {
	l := newLedger(t)
	add(t, l, Entry{Time: time.Date(2026, time.March, 1, 1, 0, 0, 0, time.FixedZone("", 2*3600)), Model: "a/b", Run: "r", Usage: call(nil)})
	path := filepath.Join(l.dir, "2026-02.jsonl")
	got, err := os.ReadFile(path)
	want := `{"v":1,"ts":"2026-02-28T23:00:00Z","model":"a/b","run":"r","calls":1,"input_tokens":10,"cached_tokens":4,"output_tokens":2,"cost_usd":null}` + "\n"
	if string(got) != want {
		t.Fatalf("got %s, %v", got, err)
	}
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestCallsAreSummedByGroupAndAnUnknownCostStaysUnknown(t *testing.T) {
	l := newLedger(t)
	add(t, l,
		Entry{Time: noon.AddDate(0, 0, -9), Model: "b/priced", Run: "r1", Usage: call(new(0.5))},
		Entry{Time: noon, Model: "b/priced", Conversation: "c1", Usage: call(new(0.25))},
		Entry{Time: noon.Add(time.Hour), Model: "a/unpriced", Conversation: "c1", Usage: call(nil)},
	)
	for _, tc := range []struct {
		by    string
		since time.Time
		want  string
	}{
		{"day", time.Time{}, "2026-02-20 10 0.5 true; 2026-03-01 20 0.25 false; total 30 0.75 false"},
		{"model", time.Time{}, "b/priced 20 0.75 true; a/unpriced 10 0 false; total 30 0.75 false"},
		{"run", time.Time{}, "r1 10 0.5 true; total 10 0.5 true"},
		{"conversation", time.Time{}, "c1 20 0.25 false; total 20 0.25 false"},
		{"model", noon.Add(time.Minute), "a/unpriced 10 0 false; total 10 0 false"},
		{"day", noon.AddDate(1, 0, 0), "total 0 0 true"},
	} {
		r := report(t, l, tc.by, tc.since)
		var rows []string
		for _, g := range append(r.Groups, Group{Name: "total", Sum: r.Total}) {
			rows = append(rows, fmt.Sprint(g.Name, " ", g.InputTokens, g.KnownCost, g.CostUSD != nil))
		}
		if got := strings.Join(rows, "; "); got != tc.want {
			t.Errorf("by %s since %v: got %s", tc.by, tc.since, got)
		}
	}
}

func TestATornLineCostsOnlyItself(t *testing.T) {
	l, entry := newLedger(t), Entry{Time: noon.AddDate(0, 0, 5), Model: "a/b", Usage: call(nil)}
	add(t, l, entry)
	path := filepath.Join(l.dir, "2026-03.jsonl")
	whole, _ := os.ReadFile(path)
	later := strings.Replace(string(whole), `"v":1`, `"v":2`, 1)
	if err := os.WriteFile(path, []byte(later+string(whole)+string(whole[:30])), 0o600); err != nil {
		t.Fatal(err)
	}
	if r := report(t, l, "day", time.Time{}); r.Total.Calls != 1 || r.Skipped != 1 {
		t.Errorf("with a torn end: %+v", r)
	}
	add(t, l, entry)
	if r := report(t, l, "day", time.Time{}); r.Total.Calls != 2 || r.Skipped != 2 {
		t.Errorf("after another call: %+v", r)
	}
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	l := newLedger(t)
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			for range 100 {
				add(t, l, Entry{Time: noon, Conversation: strings.Repeat("é", 5000), Usage: call(nil)})
			}
		})
	}
	writers.Wait()
	if r := report(t, l, "conversation", time.Time{}); r.Total.Calls != 800 || r.Skipped != 0 || len(r.Groups[0].Name) != maxName {
		t.Errorf("got %+v", r)
	}
}

func TestWithNoHomeNothingIsWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	err := Open(func(string) string { return "" }).Append(Entry{Time: noon})
	if files, _ := os.ReadDir("."); err == nil || len(files) > 0 {
		t.Errorf("got %v and %v", err, files)
	}
}
