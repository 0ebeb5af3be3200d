package web

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/ledger"
	"github.com/ralphflow/ralphflow/internal/outcomes"
)

func TestUsageIsByTheLocalDay(t *testing.T) {
	since := time.Date(2026, 3, 2, 0, 0, 0, 0, time.FixedZone("Nepal", 5*3600+45*60))
	spent := func(after time.Duration, cost *float64) outcomes.Spending {
		return outcomes.Spending{From: since.Add(after).UTC(), Model: "p/m", Sum: ledger.SumOf(engine.Usage{Calls: 1, CostUSD: cost})}
	}
	uses, total := usesOf([]outcomes.Run{
		{Spent: []outcomes.Spending{spent(-15*time.Minute, new(8.0)), spent(0, new(1.0)), spent(24*time.Hour, new(2.0))}},
		{Spent: []outcomes.Spending{spent(23*time.Hour+45*time.Minute, nil)}},
	}, since)
	var got strings.Builder
	for _, use := range append(uses, dailyUse{Day: "all", Sum: total}) {
		fmt.Fprintf(&got, "%s: %d calls, $%g, %d unpriced; ", use.Day, use.Calls, use.KnownCost, use.Unpriced)
	}
	if want := "2026-03-02: 2 calls, $1, 1 unpriced; 2026-03-03: 1 calls, $2, 0 unpriced; all: 3 calls, $3, 1 unpriced; "; got.String() != want {
		t.Errorf("got  %s\nwant %s", got.String(), want)
	}
}
