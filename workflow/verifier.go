package workflow

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ralphflow/ralphflow/internal/runnername"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

const (
	maxVoters = 5
	// maxVerifierTimeoutMS is an hour. More is cut down, not refused, as in the ralph-flow plugin.
	maxVerifierTimeoutMS = 60 * 60 * 1000
)

// readChecks reads what a step's verifiers judge, and with which model.
func readChecks(step *Step, o yamlfile.Object) {
	check, voting := o.Get("check"), o.Get("check_voting")
	step.Check = readCheck(check)
	step.CheckModel = readModel(o.Get("check_model"))
	step.CheckRunner = runnername.Read(o.Get("check_runner"), true)
	step.Voters = readVoters(voting, step.CheckModel)
	if !check.Blank() && !voting.Absent() {
		o.Key("check_voting").Fail("a step cannot have both check and check_voting", "make the check one more item of check_voting")
	}
	for _, key := range []string{"check_model", "check_runner"} {
		if !o.Get(key).Blank() && check.Blank() && voting.Absent() {
			o.Key(key).Fail(key+" needs a check", "say in check what the verifier should judge, or remove "+key)
		}
	}
}

// readCheck refuses `check: false` and its like, which would become criteria.
func readCheck(v yamlfile.Value) string {
	if !v.Absent() && !v.IsString() {
		v.Mismatch("text", "say in words what the verifier should judge, quoted if they hold `: `; leave check out for no verifier")
		return ""
	}
	return prose(v)
}

func readVoters(v yamlfile.Value, defaultModel string) []Voter {
	items := v.Items()
	if v.IsList() && len(items) == 0 {
		v.Fail("check_voting has no voters", fmt.Sprintf("list 1 to %d checks, or leave check_voting out", maxVoters))
	}
	if len(items) > maxVoters {
		items[maxVoters].Fail(fmt.Sprintf("check_voting has %d voters, and the most is %d", len(items), maxVoters),
			"join checks that belong together, or split the step")
	}
	var voters []Voter
	for _, item := range items {
		voter := readVoter(item)
		voter.Model = cmp.Or(voter.Model, defaultModel)
		voters = append(voters, voter)
	}
	return voters
}

func readVoter(v yamlfile.Value) Voter {
	var voter Voter
	check := v
	if v.IsMap() {
		o := v.Object(voterSchema)
		check, voter.Verifier = o.Get("check"), readVerifier(o)
	}
	switch {
	case check.Blank():
		check.Fail("the voter has no check", "say what it should judge, as in `- check: Every error is handled`")
	case !check.IsString():
		check.Mismatch("text", "say in words what this voter should judge, quoted if they hold `: `")
	default:
		voter.Check = check.Text()
	}
	return voter
}

func readVerifier(o yamlfile.Object) Verifier {
	if o.Get("agent").Word() == AutoAgent {
		o.Get("agent").Fail("a verifier cannot be auto, because choosing by passes would favour the most lenient", "name one, such as reviewer or security-auditor")
	}
	return Verifier{
		Model:        readModel(o.Get("model")),
		Runner:       runnername.Read(o.Get("runner"), true),
		Agent:        o.Get("agent").Word(),
		SystemPrompt: prose(o.Get("system_prompt")),
		TimeoutMS:    readTimeoutMS(o.Get("timeout_ms")),
	}
}

func readTimeoutMS(v yamlfile.Value) int {
	if v.IsScalar() && new(Duration).UnmarshalText([]byte(v.Word())) == nil {
		v.Mismatch("a number of milliseconds, 1 or more", millisecondsHint)
		return 0
	}
	return min(v.Int(0, 1, yamlfile.Unbounded), maxVerifierTimeoutMS)
}

// Or returns v, with what it leaves empty taken from defaults.
func (v Verifier) Or(defaults Verifier) Verifier {
	return Verifier{
		Model: cmp.Or(v.Model, defaults.Model), Runner: cmp.Or(v.Runner, defaults.Runner), Agent: cmp.Or(v.Agent, defaults.Agent),
		SystemPrompt: cmp.Or(v.SystemPrompt, defaults.SystemPrompt), TimeoutMS: cmp.Or(v.TimeoutMS, defaults.TimeoutMS),
	}
}

// Jury returns the step's verifiers, with what they inherit from the step and
// then from defaults. A step that has no check has none.
func (s *Step) Jury(defaults Verifier) []Voter {
	voters := slices.Clone(s.Voters)
	if s.Check != "" {
		voters = []Voter{{Check: s.Check}}
	}
	for i := range voters {
		voters[i].Verifier = voters[i].Or(Verifier{Model: s.CheckModel, Runner: s.CheckRunner}).Or(defaults)
	}
	return voters
}
