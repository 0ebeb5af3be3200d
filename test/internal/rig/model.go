package rig

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/ralphflow/ralphflow/internal/scripted"
)

// Model is a Chat Completions server that answers from a script of lines
//
//	WHO VERB ARGUMENT
//
// WHO is do or check. Each takes its own lines in order; with a star, as in
// "check*", a line is never used up. "check:WORD" answers only requests that
// hold WORD. In ARGUMENT, \n is a new line. The verbs are those of answer.
type Model struct {
	mu       sync.Mutex
	lines    []scriptLine
	requests map[string][]string
	problems []string
}

type scriptLine struct {
	who, word, verb, argument string
	repeats                   bool
}

// Load replaces the script.
func (m *Model) Load(script string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lines = nil
	for text := range strings.Lines(script) {
		if text = strings.TrimSpace(text); text == "" || text[0] == '#' {
			continue
		}
		var line scriptLine
		line.who, text, _ = strings.Cut(text, " ")
		line.verb, text, _ = strings.Cut(text, " ")
		line.who, line.repeats = strings.CutSuffix(line.who, "*")
		line.who, line.word, _ = strings.Cut(line.who, ":")
		if line.argument = text; line.verb != "call" {
			line.argument = strings.ReplaceAll(text, `\n`, "\n")
		}
		m.lines = append(m.lines, line)
	}
}

// Requests returns each request of do or check so far, as readable text.
func (m *Model) Requests(who string) []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.requests[who]
}

// Problems lists the requests that had no line, and the lines that had no request.
func (m *Model) Problems() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	problems := m.problems
	for _, line := range m.lines {
		if !line.repeats {
			problems = append(problems, fmt.Sprintf("never asked for: %s %s %s", line.who, line.verb, line.argument))
		}
	}
	return problems
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	request, _ := io.ReadAll(r.Body)
	m.next(request, r.Header.Get("Authorization")).answer(w, r, request)
}

func (m *Model) next(request []byte, authorization string) scriptLine {
	who, text := "do", readable(request)+"authorization: "+authorization+"\n"
	if scripted.ForVerifier(request) {
		who = "check"
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.requests == nil {
		m.requests = map[string][]string{}
	}
	m.requests[who] = append(m.requests[who], text)
	for i, line := range m.lines {
		if line.who == who && strings.Contains(text, line.word) {
			if !line.repeats {
				m.lines = append(m.lines[:i], m.lines[i+1:]...)
			}
			return line
		}
	}
	m.problems = append(m.problems, fmt.Sprintf("no line for %s request %d:\n%s", who, len(m.requests[who]), text))
	return scriptLine{verb: "http", argument: "400 the script has run out"}
}

func readable(request []byte) string {
	var body struct {
		Model    string
		Messages []struct {
			Role, Content string
			Reasoning     string `json:"reasoning_content"`
		}
	}
	if err := json.Unmarshal(request, &body); err != nil {
		return err.Error()
	}
	var text strings.Builder
	fmt.Fprintf(&text, "model: %s\nmessages: %d\n", body.Model, len(body.Messages))
	for _, message := range body.Messages {
		fmt.Fprintf(&text, "%s: %s%s\n", message.Role, message.Reasoning, message.Content)
	}
	return text.String()
}

var closingTags = map[string]string{
	"done": "<promise>done</promise>", "blocked": "<promise>blocked</promise>",
	"pass": "<promise-check>true</promise-check>", "fail": "<promise-check>false</promise-check>",
}

func (l scriptLine) answer(w http.ResponseWriter, r *http.Request, request []byte) {
	first, rest, _ := strings.Cut(l.argument, " ")
	var reply scripted.Reply
	switch l.verb {
	case "say":
		reply = scripted.Say(l.argument)
	case "done", "blocked", "pass", "fail":
		reply = scripted.Say(l.argument + "\n" + closingTags[l.verb])
	case "think":
		reply = scripted.Reply{Reasoning: l.argument, Text: "Hmm."}
	case "sh":
		reply = scripted.Use("shell", "command", l.argument)
	case "write":
		reply = scripted.Use("write_file", "path", first, "content", rest+"\n")
	case "call":
		// "call FINISH_REASON TOOL ARGUMENTS", with more calls after " && ".
		for call := range strings.SplitSeq(rest, " && ") {
			name, arguments, _ := strings.Cut(call, " ")
			reply.Calls = append(reply.Calls, scripted.Call{Name: name, Arguments: arguments})
		}
		fmt.Fprint(w, strings.Replace(string(reply.Stream(request)), `"finish_reason":"tool_calls"`, `"finish_reason":"`+first+`"`, 1))
		return
	case "http":
		status, _ := strconv.Atoi(first)
		rest, wait, _ := strings.Cut(rest, " after ")
		w.Header().Set("Retry-After", cmp.Or(wait, "0"))
		w.WriteHeader(status)
		fmt.Fprintf(w, `{"error":{"message":%q,"code":%[1]q}}`, rest)
		return
	case "cut": // The text arrives, and the end of the stream does not.
		events := strings.SplitAfter(string(scripted.Say(l.argument).Stream(request)), "\n\n")
		fmt.Fprint(w, events[0], events[1])
		return
	case "hang":
		<-r.Context().Done()
		return
	default:
		panic("unknown verb " + l.verb)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = w.Write(reply.Stream(request))
}
