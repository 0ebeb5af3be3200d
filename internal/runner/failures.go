package runner

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/internal/proc"
	"github.com/ralphflow/ralphflow/llm"
)

// Crashed is the Code of the *llm.Error of a program that ended without a result.
const Crashed = "runner_crashed"

const messageBytes = 1000

// These sort what a program says of its own failure. An agent's words never meet them.
var (
	aboutQuota    = lazy.Regexp(`(?i)usage limit|(hit|reached) your [\w -]{0,30}limit|(hour|weekly|session) limit reached|quota|credit balance|insufficient (balance|credits)|out of (credits|extra usage)`)
	aboutOverflow = lazy.Regexp(`(?i)context.?(window|length|overflow)|prompt is too long`)
	aboutLogin    = lazy.Regexp(`(?i)not logged in|/login|(log|sign) in again|unauthorized|invalid api key|api key is missing|ProviderAuthError`)
	aboutRate     = lazy.Regexp(`(?i)rate.?limit|too many requests`)
	aboutOutage   = lazy.Regexp(`(?i)overloaded|high demand|at capacity|stream disconnected|connection (error|failed|refused)|(unable to|cannot) connect|error sending request|timed out`)
	statusInText  = lazy.Regexp(`(?i)(?:status|API Error):? \(?([45]\d\d)\b`)
	resetInText   = lazy.Regexp(`\|(\d{10})\b`)

	// limitNotice is the whole of a reply that is no agent's: one line, with no tag.
	limitNotice = lazy.Regexp(`^(You['’]ve (hit|reached) your [\w -]{0,30}limit|Claude( AI)? usage limit reached)[^\n<]{0,300}$`)
)

func isLimitNotice(reply string) bool { return limitNotice().MatchString(strings.TrimSpace(reply)) }

// fail ends the turn with an error that the program reported. Without a kind, its status and its words decide.
func (t *turn) fail(kind llm.ErrorKind, status int, message string) {
	message = clip.Middle(strings.TrimSpace(ansi.Strip(t.redact(message))), messageBytes)
	failure := &llm.Error{Kind: kind, Provider: t.Name, Status: status, Message: cmp.Or(message, "it failed and did not say why")}
	if found := statusInText().FindStringSubmatch(message); status == 0 && found != nil {
		failure.Status, _ = strconv.Atoi(found[1])
	}
	if kind == "" {
		failure.Kind = classify(failure.Status, message)
	}
	if found := resetInText().FindStringSubmatch(message); found != nil {
		reset, _ := strconv.ParseInt(found[1], 10, 64)
		failure.RetryAfter = untilReset(reset)
	}
	t.reply, t.failure = nil, failure
}

func untilReset(unix int64) time.Duration { return max(time.Until(time.Unix(unix, 0)), time.Second) }

func classify(status int, message string) llm.ErrorKind {
	switch {
	case status == http.StatusPaymentRequired || aboutQuota().MatchString(message):
		return llm.Quota
	case status == http.StatusUnauthorized || status == http.StatusForbidden || aboutLogin().MatchString(message):
		return llm.Auth
	case status == http.StatusTooManyRequests || aboutRate().MatchString(message):
		return llm.RateLimited
	case aboutOverflow().MatchString(message):
		return llm.ContextOverflow
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout || aboutOutage().MatchString(message):
		return llm.Unavailable
	}
	return llm.InvalidRequest
}

// crashed explains a program that ended with neither a result nor an error event.
func (t *turn) crashed(result proc.Result) {
	how := fmt.Sprint("exit code ", result.ExitCode)
	if result.Signal != "" {
		how = result.Signal
	}
	said := clip.Tail(strings.TrimSpace(t.redact(t.stray+"\n"+result.Errors)), messageBytes/2)
	t.fail(llm.InvalidRequest, 0, strings.TrimSuffix(fmt.Sprintf("it ended without a result (%s): %s", how, said), ": "))
	// Once the agent has worked, or in a command of the user's, these words may be anyone's.
	if kind := classify(0, said); (kind == llm.Quota || kind == llm.Auth) && !t.alive && t.Command == nil {
		t.failure.Kind = kind
	} else {
		t.failure.Code, t.failure.Status = Crashed, 0
	}
}
