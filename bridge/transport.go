package bridge

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"golang.org/x/net/http/httpproxy"
)

const (
	defaultConnectTimeout = 10 * time.Second
	// defaultIdleTimeout is long because a model may think without sending anything.
	defaultIdleTimeout = 300 * time.Second
	drainTimeout       = 50 * time.Millisecond
	maxDrain           = 4 << 10
	maxRedirects       = 5
)

func newClient(given *http.Client, connectTimeout time.Duration, getenv func(string) string) *http.Client {
	var client http.Client
	if given != nil {
		client = *given
	} else {
		client.Transport = &http.Transport{
			Proxy:               proxyFrom(getenv),
			DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSHandshakeTimeout: connectTimeout,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 64,
			IdleConnTimeout:     90 * time.Second,
		}
	}
	client.CheckRedirect = stayOnHost
	return &client
}

// proxyFrom is http.ProxyFromEnvironment for the environment we were given.
func proxyFrom(getenv func(string) string) func(*http.Request) (*url.URL, error) {
	proxy := (&httpproxy.Config{
		HTTPProxy:  cmp.Or(getenv("HTTP_PROXY"), getenv("http_proxy")),
		HTTPSProxy: cmp.Or(getenv("HTTPS_PROXY"), getenv("https_proxy")),
		NoProxy:    cmp.Or(getenv("NO_PROXY"), getenv("no_proxy")),
	}).ProxyFunc()
	return func(request *http.Request) (*url.URL, error) { return proxy(request.URL) }
}

// stayOnHost is stricter than net/http, which hands the key to subdomains and
// other ports, and the conversation to anyone.
func stayOnHost(next *http.Request, via []*http.Request) error {
	first := via[0]
	if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || next.Method != first.Method || len(via) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// silenceWatch cancels a request when the server keeps it waiting too long.
// Time that the caller spends between reads is not held against the server.
type silenceWatch struct {
	timer *time.Timer
	limit time.Duration
	body  io.Reader
	// beforeRead runs whenever all that has come is used up.
	beforeRead func()
}

func watchSilence(limit time.Duration, cancel context.CancelCauseFunc) *silenceWatch {
	silent := func() { cancel(fmt.Errorf("the server sent nothing for %g s", limit.Seconds())) }
	return &silenceWatch{timer: time.AfterFunc(limit, silent), limit: limit}
}

func (w *silenceWatch) Read(p []byte) (int, error) {
	if w.beforeRead != nil {
		w.timer.Stop()
		w.beforeRead()
	}
	w.timer.Reset(w.limit)
	defer w.timer.Stop()
	return w.body.Read(p)
}

// drain gives the server a moment to end the body, which lets the next request
// reuse the connection.
func (w *silenceWatch) drain() {
	w.timer.Reset(drainTimeout)
	_, _ = io.CopyN(io.Discard, w.body, maxDrain)
}

// causeOf names the reason behind a cancelled request's error.
func causeOf(ctx context.Context, err error) error {
	return cmp.Or(context.Cause(ctx), err)
}

// retryAfter reads seconds or a date, and returns 0 or less for anything else.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds > 0 {
		const year = 365 * 24 * 60 * 60 // Keeps an absurd value from overflowing.
		return time.Duration(min(seconds, year) * float64(time.Second))
	}
	if date, err := http.ParseTime(header); err == nil {
		return time.Until(date)
	}
	return 0
}
