package serve

import (
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/ralphflow/ralphflow/bridge"
	"github.com/ralphflow/ralphflow/internal/config"
	"github.com/ralphflow/ralphflow/internal/httpguard"
)

// guard keeps out web pages, and clients that lack the token.
func (a Address) guard(next http.Handler, logger *slog.Logger) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		status, reason := a.refusal(r)
		if status == 0 {
			next.ServeHTTP(w, r)
			return
		}
		logger.Warn("refused a request", "status", status, "reason", reason, "client", r.RemoteAddr)
		if status == http.StatusUnauthorized {
			w.Header().Set("WWW-Authenticate", "Bearer")
		}
		w.Header().Set("Connection", "close")
		bridge.WriteError(w, r, status, reason)
	})
}

func (a Address) refusal(r *http.Request) (status int, reason string) {
	switch {
	case httpguard.FromAnotherSite(r):
		return http.StatusForbidden, "ralphflow serve takes no requests from web pages, and this one has a foreign Origin"
	case !a.answersTo(r.Host):
		return http.StatusForbidden, "ralphflow serve is on a loopback address, and this request names another Host: use " + a.URL()
	case a.token != "" && r.URL.Path != healthPath && !a.hasToken(r.Header):
		return http.StatusUnauthorized, "ralphflow serve needs the value of its " + config.TokenVariable + " as the API key, in Authorization: Bearer or in x-api-key"
	}
	return 0, ""
}

// answersTo stops a page whose own name has been pointed at this machine. On a
// network the server cannot know its names, and there the token stops the page.
func (a Address) answersTo(hostHeader string) bool {
	host := (&url.URL{Host: hostHeader}).Hostname()
	return !a.tcp.IP.IsLoopback() || httpguard.NamesLoopback(hostHeader) || strings.EqualFold(host, a.host)
}

func (a Address) hasToken(header http.Header) bool {
	scheme, bearer, _ := strings.Cut(header.Get("Authorization"), " ")
	return strings.EqualFold(scheme, "Bearer") && httpguard.SameSecret(bearer, a.token) || httpguard.SameSecret(header.Get("X-Api-Key"), a.token)
}
