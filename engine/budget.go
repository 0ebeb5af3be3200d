package engine

import (
	"fmt"
	"time"

	"github.com/ralphflow/ralphflow/workflow"
)

// overBudget returns the limit that the run's next work would pass, if any.
func (s State) overBudget() Hold {
	limit, stage := s.Settings.Budget, s.Attempt.Stage
	hold := func(what string, allowed any, flag string, more any) Hold {
		return Hold{
			Reason: PauseBudget, Detail: fmt.Sprintf("The run has used its budget of %s (%v).", what, allowed),
			Flag: fmt.Sprintf("--max-%s %v", flag, more),
		}
	}
	attempts := limit.Attempts + limit.AttemptsPerItem*s.Listed
	callsModel := stage == StageOver || stage == StageDo || stage == StageVote
	switch tokens := s.Usage.InputTokens + s.Usage.OutputTokens; {
	case stage == StageOver && s.Attempts >= attempts:
		return hold("attempts", attempts, "attempts", 2*s.Attempts)
	case limit.Time > 0 && s.Elapsed >= time.Duration(limit.Time):
		return hold("time", limit.Time, "time", workflow.Duration(2*s.Elapsed.Truncate(time.Minute)+time.Minute))
	case callsModel && limit.Tokens > 0 && tokens >= limit.Tokens:
		return hold("tokens", limit.Tokens, "tokens", 2*tokens)
	case callsModel && limit.Cost > 0 && s.KnownCost >= limit.Cost:
		return hold("US dollars", limit.Cost, "cost", fmt.Sprintf("%.2f", 2*s.KnownCost+0.005))
	}
	return Hold{}
}
