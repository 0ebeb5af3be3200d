package web

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestTheBrowsersLinkWorksOnceAndIsNoToken(t *testing.T) {
	s := New(nil, nil)
	_, ticket, _ := strings.Cut(s.OneTimeURL(&net.TCPAddr{}), "#ticket=")
	ask := func(method, path string) *httptest.ResponseRecorder {
		request, response := httptest.NewRequest(method, "http://127.0.0.1"+path, nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+ticket)
		s.Handler().ServeHTTP(response, request)
		return response
	}
	if got := ask(http.MethodGet, "/api/project"); got.Code != http.StatusUnauthorized {
		t.Errorf("as a token: %d", got.Code)
	}
	if got := ask(http.MethodPost, "/ticket"); !strings.Contains(got.Body.String(), s.token) {
		t.Errorf("the first time: %s", got.Body)
	}
	if got := ask(http.MethodPost, "/ticket"); got.Code != http.StatusUnauthorized {
		t.Errorf("the second time: %s", got.Body)
	}
}
