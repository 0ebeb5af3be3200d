package bridge

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"github.com/ralphflow/ralphflow/llm"
)

const baseURLVariable = "OPENAI_BASE_URL"

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// upstream is a provider with its preset, configuration and environment combined.
type upstream struct {
	preset
	endpoint *url.URL
	// key came from keyVariable, which is also where a missing one belongs.
	key, keyVariable string
	keyOptional      bool
	configured       bool
	// catchAll is the server that OPENAI_BASE_URL names.
	catchAll bool
}

func newUpstream(name string, providers map[string]Provider, getenv func(string) string) (*upstream, error) {
	settings, configured := providers[name]
	base, isPreset := presetNamed(name)
	switch {
	case name == "" || strings.Contains(name, "/"):
		return nil, errors.New("a provider needs a name with no slash in it")
	case settings.Protocol != "" && settings.Protocol != "chat":
		return nil, fmt.Errorf("protocol %q is not supported: use chat", settings.Protocol)
	case settings.APIKeyEnv != "" && !variableName.MatchString(settings.APIKeyEnv):
		// Not quoted, because it is probably the key itself.
		return nil, errors.New("api_key_env must be the name of a variable, such as MY_API_KEY, and not the key")
	case settings.BaseURL == "" && !isPreset:
		return nil, errors.New("base_url is missing, and no preset has this name")
	}

	u := &upstream{preset: base, configured: configured}
	u.name = name
	source, address := "base_url", settings.BaseURL
	if name == "openai" && address == "" {
		source, address = baseURLVariable, strings.TrimSpace(getenv(baseURLVariable))
	}
	var ok bool
	if u.endpoint, ok = chatEndpoint(cmp.Or(address, base.baseURL)); !ok {
		return nil, fmt.Errorf("%s must be a URL that starts with http:// or https://", source)
	}

	host, knownHost := presetAt(u.endpoint)
	moved := host.name != name
	u.catchAll = moved && source == baseURLVariable
	// Behind an unknown host a preset is taken for a proxy, and keeps its ways.
	if knownHost || u.catchAll {
		u.quirks, u.defaultModel, u.twin = host.quirks, host.defaultModel, host.twin
	}
	if u.catchAll {
		u.defaultModel = ""
	}

	if settings.APIKeyEnv != "" {
		u.keyVariables = []string{settings.APIKeyEnv}
	} else {
		u.keyOptional = len(u.keyVariables) == 0 || u.catchAll || !knownHost
	}
	u.readKey(getenv)
	return u, nil
}

func (u *upstream) readKey(getenv func(string) string) {
	for _, variable := range u.keyVariables {
		if key := strings.TrimSpace(getenv(variable)); key != "" {
			u.key, u.keyVariable = key, variable
			return
		}
	}
	u.keyVariable = strings.Join(u.keyVariables, " or ")
}

// chatEndpoint adds /v1 only to a bare host: other paths carry their own version.
func chatEndpoint(baseURL string) (*url.URL, bool) {
	address, err := url.Parse(baseURL)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, false
	}
	const route = "/chat/completions"
	if path := strings.TrimRight(address.Path, "/"); strings.HasSuffix(path, route) {
		address.Path = path
	} else {
		address.Path = cmp.Or(path, "/v1") + route
	}
	return address, true
}

// usable reports whether the provider may be chosen without being named.
func (u *upstream) usable() bool {
	return u.key != "" || u.keyOptional && (u.configured || u.catchAll)
}

func (u *upstream) checkKey() *llm.Error {
	switch {
	case u.key == "" && !u.keyOptional:
		return refusal(llm.Auth, "%s is not set: export it with your key for %s", u.keyVariable, u.name)
	case strings.ContainsFunc(u.key, unicode.IsControl):
		return refusal(llm.Auth, "%s holds a line break or control character: export the key again", u.keyVariable)
	}
	return nil
}
