package notify

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/ralphflow/ralphflow/internal/lazy"
)

// client follows no redirect, which would drop the body or take it elsewhere.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// ParseURL returns nil for what is no webhook's URL, and no error that would repeat it.
func ParseURL(text string) *url.URL {
	if u, err := url.Parse(text); err == nil && u.Hostname() != "" && (u.Scheme == "http" || u.Scheme == "https") {
		return u
	}
	return nil
}

// Check returns what would keep a target from being notified, without contacting it.
func (t Target) Check(getenv func(string) string) error {
	for _, name := range Variables([]Target{t}) {
		if strings.TrimSpace(getenv(name)) == "" {
			return fmt.Errorf("%s is not set. Export it where runs are started", name)
		}
	}
	if t.WebhookEnv != "" && t.address(getenv) == nil {
		return fmt.Errorf("%s does not hold a URL that starts with https:// or http://", t.WebhookEnv)
	}
	return nil
}

func (t Target) address(getenv func(string) string) *url.URL {
	if t.WebhookEnv != "" {
		return ParseURL(strings.TrimSpace(getenv(t.WebhookEnv)))
	}
	return ParseURL(t.Webhook)
}

func (s Sender) post(ctx context.Context, t Target, e event) error {
	if err := t.Check(s.Getenv); err != nil {
		return err
	}
	address := t.address(s.Getenv)
	payload, query := shape(t.Format, e, strings.TrimSpace(s.Getenv(t.SecretEnv)), time.Now())
	if query != nil {
		address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+query.Encode(), "&")
	}
	body, err := json.Marshal(payload)
	if err != nil {
		return err
	}
	var last error
	_, err = backoff.Retry(ctx, func() (_ struct{}, err error) {
		var again error
		if last, again = try(ctx, t.Format, address, body); again == nil && last != nil {
			again = backoff.Permanent(last)
		}
		return struct{}{}, again
	}, backoff.WithMaxTries(2), backoff.WithMaxElapsedTime(patience/2))
	if err == nil {
		return nil
	}
	return errors.New(line(withoutURL(cmp.Or(last, err).Error(), address), 200))
}

// try posts once. again is set where the server says that it has not taken the message, but may yet.
func try(ctx context.Context, format string, address *url.URL, body []byte) (failure, again error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(body))
	if err != nil {
		return err, nil
	}
	request.Header.Set("Content-Type", "application/json; charset=utf-8")
	request.Header.Set("User-Agent", "ralphflow")
	response, err := client.Do(request)
	if err != nil {
		return cmp.Or(context.Cause(ctx), causeOf(err)), nil
	}
	defer response.Body.Close()
	if response.StatusCode/100 == 2 && format == Formats[0] {
		return nil, nil
	}
	reply, _ := io.ReadAll(io.LimitReader(response.Body, 16<<10)) // The status counts even if the rest is cut.
	if response.StatusCode/100 == 2 {
		return refusal(format, reply), nil
	}
	failure = errors.New(strings.TrimSpace(fmt.Sprintf("HTTP %d %s", response.StatusCode, reply)))
	if response.StatusCode != http.StatusTooManyRequests && response.StatusCode/100 != 5 {
		return failure, nil
	}
	if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
		return failure, backoff.RetryAfter(seconds)
	}
	return failure, failure
}

// causeOf leaves out the URL and the address that an error of the network names.
func causeOf(err error) error {
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return errors.New(dns.Err)
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Err
	}
	return cmp.Or(errors.Unwrap(err), err)
}

var urlPart = lazy.Regexp(`[^/?&=:@#]{6,}`)

// withoutURL blanks every part of a URL that could be its secret, since servers repeat what they were asked for.
func withoutURL(text string, address *url.URL) string {
	for _, part := range urlPart().FindAllString(address.String(), -1) {
		plain, _ := url.PathUnescape(part)
		text = strings.NewReplacer(part, "…", cmp.Or(plain, part), "…").Replace(text)
	}
	return text
}
