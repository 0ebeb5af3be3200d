package web

import (
	"net/http"
	"strings"

	"github.com/ralphflow/ralphflow/internal/httpguard"
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' blob:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

// guard keeps out other sites, and keeps the page from loading or running anything but its own files.
func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		// The URL may be clicked in a terminal that is itself a web page.
		followsLink := r.Method == http.MethodGet && r.URL.Path == "/" && r.Header.Get("Sec-Fetch-Mode") == "navigate"
		switch {
		case !httpguard.NamesLoopback(r.Host):
			writeError(w, refuse(http.StatusForbidden, "ralphflow ui is on a loopback address, and this request names another Host. Open the URL that it printed"))
		case httpguard.FromAnotherSite(r) && !followsLink:
			writeError(w, refuse(http.StatusForbidden, "ralphflow ui takes requests from its own page only, and this one has a foreign Origin"))
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// withToken takes no cookie for it: every port of localhost would be sent that.
func (s *Server) withToken(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !httpguard.SameSecret(bearer(r), s.token) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			writeError(w, refuse(http.StatusUnauthorized, "this needs the token of this ralphflow ui. Open the URL that it printed"))
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (s *Server) exchangeTicket(r *http.Request) (any, error) {
	ticket := s.ticket.Load()
	if ticket == nil || !httpguard.SameSecret(bearer(r), *ticket) || !s.ticket.CompareAndSwap(ticket, nil) {
		return nil, refuse(http.StatusUnauthorized, "that link works once. Open the URL that ralphflow ui printed")
	}
	return map[string]string{"token": s.token}, nil
}

func bearer(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}
