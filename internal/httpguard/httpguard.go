// Package httpguard has the tests by which a server on loopback keeps out web pages and strangers.
package httpguard

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// FromAnotherSite also looks at Sec-Fetch-Site, because a page's GET may have no Origin.
func FromAnotherSite(r *http.Request) bool {
	origin, site := r.Header.Get("Origin"), r.Header.Get("Sec-Fetch-Site")
	return origin != "" && !strings.EqualFold(origin, "http://"+r.Host) || site == "cross-site" || site == "same-site"
}

// NamesLoopback is false for the Host header of a page whose own name has been pointed at this machine.
func NamesLoopback(hostHeader string) bool {
	host := (&url.URL{Host: hostHeader}).Hostname()
	return net.ParseIP(host).IsLoopback() || strings.EqualFold(host, "localhost")
}

// SameSecret compares digests, so that the time taken does not tell the length either.
func SameSecret(offered, secret string) bool {
	got, want := sha256.Sum256([]byte(strings.TrimSpace(offered))), sha256.Sum256([]byte(secret))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}
