package runner

import (
	"strings"

	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/proc"
	"github.com/ralphflow/ralphflow/llm"
)

// exitTempFail is EX_TEMPFAIL, by which a command asks to be tried again later.
const exitTempFail = 75

// launchCommand runs a command of the user's, which has no memory of earlier prompts.
func launchCommand(t *turn) (args, env []string) {
	env = []string{"RALPHFLOW_MODEL=" + t.modelName(), "RALPHFLOW_TOOLS=" + strings.Join(t.task.Offered(), ",")}
	if b := t.bridge; b != nil {
		env = append(env, "OPENAI_BASE_URL="+b.url+"/v1", "OPENAI_API_KEY="+b.token, "ANTHROPIC_BASE_URL="+b.url, "ANTHROPIC_API_KEY="+b.token)
	}
	return t.Command, env
}

type commandDecoder struct{}

func (commandDecoder) event(*turn, []byte) {}

func (commandDecoder) exited(t *turn, result proc.Result) {
	t.note(&entry{Result: result.Errors})
	switch {
	case result.ExitCode == 0 || isLimitNotice(result.Output):
		t.answered = true
		t.replied(result.Output, agent.Finished)
	case result.ExitCode == exitTempFail:
		t.answered = true
		t.fail(llm.Unavailable, 0, "it asks to be tried again later. "+result.Errors)
	default:
		t.stray = result.Output
	}
}
