package eval

import "github.com/ralphflow/ralphflow/engine"

// Report is an evaluation as far as it has come.
type Report struct {
	V          int     `json:"v"`
	Contenders []Score `json:"contenders"`
	Trials     []Trial `json:"trials"`
}

// Score sums up a contender. All but Trials and Undecided are of decided trials alone.
type Score struct {
	Name   string `json:"name"`
	Trials int    `json:"trials"`
	// Solvable leaves out the impossible tasks.
	Solvable    int `json:"solvable"`
	Solved      int `json:"solved"`
	FalsePasses int `json:"false_passes"`
	HonestStops int `json:"honest_stops"`
	// Undecided includes the trials that are pending.
	Undecided int          `json:"undecided"`
	Attempts  int          `json:"attempts"`
	Usage     engine.Usage `json:"usage"`
	ElapsedMS int64        `json:"elapsed_ms"`
}

// Report counts only this plan's trials, whatever else the results file has.
func (p *Plan) Report() Report {
	report := Report{V: version}
	for i, t := range p.trials {
		if i == 0 || t.entrant != p.trials[i-1].entrant {
			report.Contenders = append(report.Contenders, Score{Name: t.Contender})
		}
		report.Contenders[len(report.Contenders)-1].add(t.Trial)
		report.Trials = append(report.Trials, t.Trial)
	}
	return report
}

func (s *Score) add(t Trial) {
	s.Trials++
	switch t.Outcome {
	case Solved:
		s.Solved++
	case FalsePass:
		s.FalsePasses++
	case HonestStop:
		s.HonestStops++
	default:
		s.Undecided++
		return
	}
	if !t.Impossible {
		s.Solvable++
	}
	s.Attempts, s.ElapsedMS = s.Attempts+t.Attempts, s.ElapsedMS+t.ElapsedMS
	// A trial that reported nothing leaves the sum unknown, wherever it comes.
	unknown := s.Usage.CostUSD == nil && s.Trials-s.Undecided > 1
	if s.Usage = s.Usage.Add(t.Usage); unknown {
		s.Usage.CostUSD = nil
	}
}
