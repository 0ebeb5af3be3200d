package serve

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const token = "dummy-serve-token"

type env map[string]string

func (e env) get(name string) string { return e[name] }

// addressOf opens no port.
func addressOf(t *testing.T, host, token string) Address {
	t.Helper()
	address, err := NewAddress(host, 8787, env{"RALPHFLOW_SERVE_TOKEN": token}.get)
	if err != nil {
		t.Fatal(err)
	}
	return address
}

func TestOnlyALoopbackAddressGoesWithoutAToken(t *testing.T) {
	for host, allowed := range map[string]bool{
		"127.0.0.1": true, "127.8.8.8": true, "::1": true, "[::1]": true, "": false, "0.0.0.0": false, "::": false, "192.0.2.7": false,
	} {
		_, err := NewAddress(host, 8787, env{"RALPHFLOW_SERVE_TOKEN": " "}.get)
		if allowed != (err == nil) || !allowed && !strings.Contains(err.Error(), "RALPHFLOW_SERVE_TOKEN") {
			t.Errorf("%q gave %v", host, err)
		}
	}
}

func TestTheGuardLetsThroughOnlyWhoItShould(t *testing.T) {
	open, locked, lan := addressOf(t, "127.0.0.1", ""), addressOf(t, "127.0.0.1", token), addressOf(t, "0.0.0.0", token)
	const local, models = "http://127.0.0.1:8787", "/v1/models"
	for name, tc := range map[string]struct {
		at          Address
		url, header string
		want        int
	}{
		"a local client":            {open, local + models, "", 200},
		"any key, with no token":    {open, local + models, "Authorization: Bearer other", 200},
		"localhost, by a tunnel":    {open, "http://LOCALHOST:9000" + models, "", 200},
		"IPv6":                      {open, "http://[::1]:8787" + models, "", 200},
		"the address bar":           {open, local + models, "Sec-Fetch-Site: none", 200},
		"its own origin":            {open, local + models, "Origin: " + local, 200},
		"a web page":                {open, local + models, "Origin: https://page.example", 403},
		"a page on another port":    {open, local + models, "Origin: http://127.0.0.1:3000", 403},
		"a sandboxed page":          {open, local + models, "Origin: null", 403},
		"an image on a page":        {open, local + "/health", "Sec-Fetch-Site: cross-site", 403},
		"a rebound name":            {open, "http://page.example:8787" + models, "Origin: http://page.example:8787", 403},
		"a name that looks local":   {open, "http://127.0.0.1.page.example" + models, "", 403},
		"no token":                  {locked, local + models, "", 401},
		"part of the token":         {locked, local + models, "Authorization: Bearer " + token[:8], 401},
		"another scheme":            {locked, local + models, "Authorization: Basic " + token, 401},
		"a bearer":                  {locked, local + models, "Authorization: bearer " + token, 200},
		"an API key":                {locked, local + models, "x-api-key: " + token, 200},
		"a health check":            {locked, local + "/health", "", 200},
		"a path through health":     {locked, local + "/health/.." + models, "", 401},
		"the token at another Host": {locked, "http://page.example" + models, "x-api-key: " + token, 403},
		"a network name":            {lan, "http://gpu-box:8787" + models, "x-api-key: " + token, 200},
		"the network, no token":     {lan, local + models, "", 401},
	} {
		request, reply := httptest.NewRequest(http.MethodGet, tc.url, nil), httptest.NewRecorder()
		if key, value, found := strings.Cut(tc.header, ": "); found {
			request.Header.Set(key, value)
		}
		reached := false
		next := http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached = true })
		tc.at.guard(next, slog.New(slog.DiscardHandler)).ServeHTTP(reply, request)
		if reply.Code != tc.want || reached != (tc.want == 200) || strings.Contains(reply.Body.String(), token) {
			t.Errorf("%s: got %d %s, want %d", name, reply.Code, reply.Body, tc.want)
		}
	}
}
