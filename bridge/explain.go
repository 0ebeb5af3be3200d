package bridge

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/llm"
)

const (
	maxMessage = 1000
	maxCode    = 100
	// minSecret spares messages from placeholder keys such as "x".
	minSecret = 4
	keyMark   = "[key]"
)

// explain makes an attempt's error fit to log and to show, with the next step
// where one is known.
func (u *upstream) explain(err error) *llm.Error {
	failure, ok := errors.AsType[*llm.Error](err)
	if !ok {
		failure = u.transportFailure(err)
	}
	failure.Provider = u.name
	failure.Code = u.scrub(failure.Code, maxCode)
	failure.Message = u.scrub(failure.Message, maxMessage)
	if advice := u.advice(failure); advice != "" {
		failure.Message += " (" + advice + ")"
	}
	return failure
}

func (u *upstream) transportFailure(err error) *llm.Error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err // The wrapper quotes the query, which may hold a secret.
	}
	failure := &llm.Error{Kind: llm.Unavailable, Message: fmt.Sprintf("%s: %v", display(u.endpoint), err)}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted || errors.Is(err, http.ErrSchemeMismatch) {
		failure.Kind = llm.InvalidRequest
	}
	return failure
}

func (u *upstream) advice(failure *llm.Error) string {
	switch {
	case failure.Status == http.StatusNotFound:
		return "check the model's name and the base URL; the request went to " + u.scrub(display(u.endpoint), maxMessage)
	case failure.Kind != llm.Auth:
		return ""
	case u.keyVariable == "":
		return "no key was sent: name its variable in the provider's api_key_env"
	case u.key == "":
		return "no key was sent: set " + u.keyVariable
	case u.twin != "":
		return fmt.Sprintf("check %s; keys are regional, so one from the other region needs %s/MODEL", u.keyVariable, u.twin)
	}
	return "check " + u.keyVariable
}

// scrub makes a server's text one short line with no key and no terminal escapes.
func (u *upstream) scrub(text string, limit int) string {
	text = u.withoutKey(text)
	return clip.Line(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text), limit)
}

func (u *upstream) withoutKey(text string) string {
	if len(u.key) < minSecret {
		return text
	}
	return strings.ReplaceAll(text, u.key, keyMark)
}

func (b *Bridge) withoutKeys(text string) string {
	for _, u := range b.upstreams {
		text = u.withoutKey(text)
	}
	return text
}

// display leaves out the parts of an address that may hold a secret.
func display(address *url.URL) string {
	return address.Scheme + "://" + address.Host + address.Path
}
