package phase

import (
	"errors"
	"fmt"

	"github.com/ralphflow/ralphflow/engine"
	"github.com/ralphflow/ralphflow/internal/runner"
	"github.com/ralphflow/ralphflow/llm"
)

func isProviderError(err error) bool {
	_, ok := errors.AsType[*llm.Error](err)
	return ok
}

// providerAdvice says what went wrong with a model, and what to do about it. err is a provider error.
func (j *job) providerAdvice(err error) string {
	failure, _ := errors.AsType[*llm.Error](err)
	if j.route() == nil || failure.Code == runner.Crashed {
		return fmt.Sprintf("%s\n%s", err, j.runnerAdvice(failure))
	}
	advice := "Check the model's name and its provider's settings, then continue; --model and --check-model choose another."
	switch failure.Kind {
	case llm.Auth:
		advice = "Set a key that the provider accepts, then continue."
	case llm.Quota:
		advice = "Continue when the account has credit again, or with another --model."
	case llm.Unavailable, llm.RateLimited:
		advice = "Continue when the provider is reachable, or with another --model."
	case llm.ContextOverflow:
		advice = "Even the shortened prompt does not fit. Continue with a --model that has a larger context window."
	}
	return fmt.Sprintf("%s (model %s)\n%s", err, j.state.Settings.Routes[j.Model].Model, advice)
}

// runnerAdvice is for a runner that failed by itself, or on its own login.
func (j *job) runnerAdvice(failure *llm.Error) string {
	another := "with another --runner."
	if j.ID.Kind == engine.Vote {
		another = "with another --check-runner."
	}
	switch failure.Kind {
	case llm.Auth:
		return fmt.Sprintf("Start %s by itself and log in, then continue; or continue %s", j.Runner, another)
	case llm.Quota:
		return "Continue when the limit has been reset, or " + another
	case llm.Unavailable, llm.RateLimited:
		return fmt.Sprintf("Continue when %s answers again, or %s", j.Runner, another)
	}
	return fmt.Sprintf("Check that %s works by itself, and with this model, then continue; or continue %s", j.Runner, another)
}
