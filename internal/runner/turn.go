package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/internal/agent"
	"github.com/ralphflow/ralphflow/internal/proc"
	"github.com/ralphflow/ralphflow/llm"
)

const (
	// exitGrace is how long a program may stay after its result.
	exitGrace = 3 * time.Second
	// maxOutput bounds the reply of a command of the user's, and what is kept of any program's errors.
	maxOutput = 1 << 20
	lineBytes = 200
)

// inherited tells a program that it runs inside another's session, where it may refuse to start.
var inherited = strings.Fields(`CLAUDECODE CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_SESSION_ID CLAUDE_CODE_CHILD_SESSION CLAUDE_CODE_SSE_PORT
	CLAUDE_PROJECT_DIR CLAUDE_ENV_FILE CODEX_THREAD_ID OPENCODE OPENCODE_PID`)

// turn is one run of a program. It ends with a reply or a failure.
type turn struct {
	*conversation
	// bridge is nil for a program on its own login.
	bridge  *privateBridge
	decoder decoder
	stop    context.CancelFunc
	resumed bool

	// alive says that the agent has said or done something, and lastLife when, or else when the turn began.
	alive    bool
	lastLife time.Time
	// stray is the end of the output that was no event.
	stray   string
	denials []string
	reply   *agent.Reply
	failure *llm.Error
	// trouble is the bridge's word on the provider, which outranks the program's.
	trouble *llm.Error
	// fault stops the task.
	fault error
}

// take runs the program once for an exchange, and records its reply if it gave one.
func (c *conversation) take(ctx context.Context, prompt agent.Prompt) (_ *turn, err error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	t := &turn{conversation: c, decoder: c.program.newDecoder(), stop: stop, lastLife: time.Now()}
	// One provider's signatures are no good to another.
	if bridged := c.task.Route != nil; c.session.ID != "" && c.session.Bridged != bridged {
		t.check(c.write(entry{Session: &session{}}))
	}
	message := c.compose(prompt)
	if t.check(c.write(entry{Prompt: &message})); t.fault != nil {
		return nil, t.fault
	}
	if c.task.Route != nil {
		if t.bridge, err = c.startBridge(); err != nil {
			return nil, err
		}
	}
	t.resumed = c.session.ID != ""
	t.report(agent.Thinking, "")
	result, err := t.watch(running, t.command(message.Text))
	if err != nil && !errors.Is(err, context.Canceled) {
		return nil, err
	}
	t.conclude(result)
	if t.reply != nil {
		t.check(c.write(entry{Reply: &ending{t.redact(t.reply.Text), t.reply.Stop}}))
	} else if ctx.Err() == nil && t.fault == nil {
		t.check(c.write(entry{Error: t.redact(t.failure.Error())}))
	}
	return t, cmp.Or(t.fault, ctx.Err())
}

func (t *turn) command(input string) proc.Command {
	args, env := t.program.launch(t)
	phase := map[bool]string{false: "do", true: "check"}[t.task.ReadOnly]
	env = slices.Concat(inherited, []string{"RALPHFLOW_PHASE=" + phase, "PWD=" + t.task.Dir}, env)
	for _, name := range t.program.keys {
		if key := t.Getenv(name); t.bridge == nil && key != "" {
			env = append(env, name+"="+key)
		}
	}
	if t.bridge != nil {
		env = append(env, t.bridge.direct(t.Getenv)...)
	}
	return proc.Command{Script: "exec " + proc.CommandLine(args...), Dir: t.task.Dir, Env: env, Input: input, SplitErrors: true, MaxOutput: maxOutput}
}

// watch runs a command, and takes in all that it and the bridge report, on this goroutine.
func (t *turn) watch(ctx context.Context, command proc.Command) (result proc.Result, err error) {
	lines, ended := &lineSplitter{lines: make(chan []byte)}, make(chan struct{})
	var news <-chan bridgeNews
	if t.bridge != nil {
		news = t.bridge.news
	}
	patience := time.NewTimer(t.IdleTimeout)
	defer patience.Stop()
	if t.Command == nil {
		command.Stream = lines
	} else {
		patience.Stop() // It has nothing to say before its reply.
	}
	go func() {
		defer close(ended)
		result, err = t.task.Shell.Run(ctx, command)
		lines.flush()
		t.bridge.close()
	}()
	for {
		select {
		case <-ended:
			return result, err
		case n := <-news:
			t.hear(n)
		case line := <-lines.lines:
			if t.decode(line); t.reply != nil || t.failure != nil && t.program.failsOnce {
				patience.Reset(exitGrace)
			} else {
				patience.Reset(t.IdleTimeout - time.Since(t.lastLife))
			}
		case <-patience.C:
			if left := t.IdleTimeout - time.Since(t.lastLife); t.bridge.busy() || t.reply == nil && t.failure == nil && left > 0 {
				patience.Reset(max(left, exitGrace))
				continue
			}
			if t.reply == nil && t.failure == nil {
				t.fail(llm.Unavailable, 0, fmt.Sprintf("it was stopped after %s without progress (runner_idle_timeout)", t.IdleTimeout))
			}
			t.stop()
		}
	}
}

// hear takes in what the bridge saw. Some programs would retry a refused key for
// minutes, so all trouble with the provider ends the turn and is waited out here.
func (t *turn) hear(n bridgeNews) {
	if n.call != nil {
		t.answered, t.lastLife = true, time.Now()
		t.check(t.task.OnUsage(*n.call))
	}
	if n.failure != nil && n.failure.Kind != llm.InvalidRequest && n.failure.Kind != llm.ContextOverflow {
		t.trouble = n.failure
		t.stop()
	}
}

// conclude leaves the turn with a reply or with a failure.
func (t *turn) conclude(result proc.Result) {
	t.decoder.exited(t, result)
	switch {
	case t.trouble != nil:
		t.reply, t.failure = nil, t.trouble
	case t.reply != nil && isLimitNotice(t.reply.Text):
		t.fail(llm.Quota, 0, t.reply.Text)
	case t.reply == nil && t.failure == nil:
		t.crashed(result)
	}
}

// check stops the turn at its first fault.
func (t *turn) check(err error) {
	if err != nil && t.fault == nil {
		t.fault = err
		t.stop()
	}
}

func (t *turn) redact(text string) string {
	if t.bridge != nil {
		text = strings.ReplaceAll(text, t.bridge.token, "[redacted]")
	}
	return t.task.Redact(text)
}
