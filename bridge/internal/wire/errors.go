package wire

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/llm"
)

// fault is the union of the providers' error objects. go-openai's APIError
// refuses one that has no message.
type fault struct {
	Message  Verbatim `json:"message"`
	Detail   Verbatim `json:"detail"`
	Details  Verbatim `json:"details"`
	Code     Verbatim `json:"code"`
	Type     Verbatim `json:"type"`
	Metadata struct {
		// Raw is the error of the provider behind OpenRouter.
		Raw       Verbatim `json:"raw"`
		ErrorType Verbatim `json:"error_type"`
	} `json:"metadata"`
}

// BaseResp is MiniMax's status, which comes with HTTP 200.
type BaseResp struct {
	StatusCode int    `json:"status_code"`
	StatusMsg  string `json:"status_msg"`
}

// DecodeError reads the body of a failed response, or with status 0 what came
// in place of a reply. The message is the server's, of any length and content.
func DecodeError(status int, body []byte, target *Target) *llm.Error {
	body = bytes.TrimSpace(body)
	f, kind := readFault(body)
	message := string(cmp.Or(f.Message, f.Detail))
	if f.Metadata.Raw != "" {
		message += ": " + string(f.Metadata.Raw)
	}
	// Without a status or an error object this may be a garbled chunk, and what
	// the model wrote in it must not be taken for the server's diagnosis.
	if status == 0 && message == "" && f.Code == "" && f.Type == "" {
		return Unavailable("not a " + title(target.Protocol) + " reply: " + pageText(string(body)))
	}
	message = cmp.Or(message, pageText(string(body)), http.StatusText(status), "no reason given")
	if code, err := strconv.Atoi(string(f.Code)); status == 0 && err == nil && 400 <= code && code < 600 {
		status = code
	}
	return &llm.Error{
		Kind:       classify(status, &f, kind, strings.ToLower(message+" "+string(f.Details)), target),
		Status:     status,
		Code:       string(cmp.Or(f.Code, f.Type)),
		Message:    message,
		RetryAfter: waitHint(message),
	}
}

// readFault also returns the kind, where the envelope has codes of its own.
func readFault(body []byte) (fault, llm.ErrorKind) {
	type envelope struct {
		fault
		Error    json.RawMessage `json:"error"`
		BaseResp BaseResp        `json:"base_resp"`
		Choices  [1]struct {
			Error json.RawMessage `json:"error"`
		} `json:"choices"`
	}
	// Decoding errors are ignored: the fields that fit are still filled, and the
	// body itself stands in for the rest.
	var list [1]envelope
	if bytes.HasPrefix(body, []byte("[")) {
		_ = json.Unmarshal(body, &list)
	} else {
		_ = json.Unmarshal(body, &list[0])
	}
	e := list[0]
	if code := e.BaseResp.StatusCode; code != 0 {
		return fault{Code: Verbatim(strconv.Itoa(code)), Message: Verbatim(e.BaseResp.StatusMsg)}, baseRespKinds[code]
	}
	inner := e.Error
	if !IsError(inner) {
		inner = e.Choices[0].Error
	}
	if bytes.HasPrefix(inner, []byte("{")) {
		_ = json.Unmarshal(inner, &e.fault)
	} else if e.Message == "" {
		_ = e.Message.UnmarshalJSON(inner)
	}
	return e.fault, ""
}

var (
	markup   = lazy.Regexp(`(?is)<(?:script|style)\b.*?</(?:script|style)>|<[^>]*>`)
	tryAgain = lazy.Regexp(`(?i)(?:try again|retry) (?:in|after) ((?:[0-9.]+ ?(?:ms|s|m|h))+)`)
)

func pageText(body string) string {
	if strings.HasPrefix(body, "<") {
		body = markup().ReplaceAllString(body, " ")
	}
	return strings.TrimSpace(body)
}

// waitHint finds the wait in a message, which is all that an error inside a stream has.
func waitHint(message string) time.Duration {
	match := tryAgain().FindStringSubmatch(strings.ReplaceAll(message, " milliseconds", "ms"))
	if match == nil {
		return 0
	}
	wait, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(match[1], " ", "")))
	if err != nil {
		return 0
	}
	return wait
}

// IsError tells an error member from the blanks that servers put in its place.
func IsError(value json.RawMessage) bool {
	switch string(value) {
	case "", "null", "false", `""`, "{}":
		return false
	}
	return true
}

// Unavailable is the error for a reply that cannot be used.
func Unavailable(message string) *llm.Error {
	return &llm.Error{Kind: llm.Unavailable, Message: message}
}

func title(protocol string) string {
	switch protocol {
	case Responses:
		return "Responses"
	case Anthropic:
		return "Messages"
	}
	return "Chat Completions"
}
