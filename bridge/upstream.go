package bridge

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/ralphflow/ralphflow/bridge/internal/anthropic"
	"github.com/ralphflow/ralphflow/bridge/internal/chat"
	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/internal/lazy"
	"github.com/ralphflow/ralphflow/llm"
)

const baseURLVariable = "OPENAI_BASE_URL"

var variableName = lazy.Regexp(`^[A-Za-z_][A-Za-z0-9_]*$`)

// upstream is a provider with its preset, configuration and environment combined.
type upstream struct {
	preset
	protocol *protocol
	endpoint *url.URL
	// host names the preset on whose host the endpoint is, if any.
	host string
	// key came from keyVariable, which is also where a missing one belongs.
	key, keyVariable string
	keyOptional      bool
	configured       bool
	// catchAll is the server that OPENAI_BASE_URL names.
	catchAll    bool
	client      *http.Client
	idleTimeout time.Duration
	retries     int
}

func checkProvider(name string, settings Provider) error {
	_, isPreset := presetNamed(name)
	switch {
	case name == "" || strings.Contains(name, "/"):
		return errors.New("a provider needs a name with no slash in it")
	case settings.Protocol != "" && protocols[settings.Protocol] == nil:
		return fmt.Errorf("protocol %q is not supported: use chat, responses or anthropic", settings.Protocol)
	case settings.Thinking != "" && !slices.Contains(chat.ThinkingSwitches, settings.Thinking):
		return fmt.Errorf("thinking %q is not supported: use one of %s", settings.Thinking, strings.Join(chat.ThinkingSwitches, ", "))
	case settings.APIKeyEnv != "" && !variableName().MatchString(settings.APIKeyEnv):
		// Not quoted, because it is probably the key itself.
		return errors.New("api_key_env must be the name of a variable, such as MY_API_KEY, and not the key")
	case settings.BaseURL == "" && !isPreset:
		return errors.New("base_url is missing, and no preset has this name")
	case settings.ConnectTimeout < 0 || settings.IdleTimeout < 0 || settings.Retries != nil && *settings.Retries < 0:
		return errors.New("connect_timeout, idle_timeout and retries cannot be negative")
	}
	return nil
}

func newUpstream(name string, config Config) (*upstream, error) {
	settings, configured := config.Providers[name]
	if err := checkProvider(name, settings); err != nil {
		return nil, err
	}
	base, _ := presetNamed(name)
	u := &upstream{
		preset: base, configured: configured, retries: *cmp.Or(settings.Retries, new(defaultRetries)),
		client:      newClient(config.HTTPClient, cmp.Or(settings.ConnectTimeout, defaultConnectTimeout), config.Getenv),
		idleTimeout: cmp.Or(settings.IdleTimeout, defaultIdleTimeout),
	}
	u.name = name
	source, address := "base_url", settings.BaseURL
	if name == "openai" && address == "" {
		source, address = baseURLVariable, strings.TrimSpace(config.Getenv(baseURLVariable))
	}
	located, ok := protocols[wire.Chat].endpoint(cmp.Or(address, base.baseURL))
	if !ok {
		return nil, fmt.Errorf("%s must be a URL that starts with http:// or https://", source)
	}
	host, knownHost := presetAt(located)
	u.host, u.catchAll = host.name, host.name != name && source == baseURLVariable
	u.protocol = protocols[cmp.Or(settings.Protocol, defaultProtocol(name, host.name))]
	u.endpoint, _ = u.protocol.endpoint(cmp.Or(address, base.addressFor(u.protocol.name)))

	// Behind an unknown host a preset is taken for a proxy, and keeps its ways.
	ways := base.name
	if knownHost || u.catchAll {
		ways, u.quirks, u.defaultModel, u.twin = host.name, host.quirks, host.defaultModel, host.twin
	}
	if u.catchAll {
		u.defaultModel = ""
	}
	u.quirks.Imitation = ways != "" && makers[ways] != u.protocol.name
	u.quirks.ThinkingSwitch = cmp.Or(settings.Thinking, u.quirks.ThinkingSwitch)

	if settings.APIKeyEnv != "" {
		u.keyVariables = []string{settings.APIKeyEnv}
	} else {
		u.keyOptional = len(u.keyVariables) == 0 || u.catchAll || !knownHost
	}
	u.readKey(config.Getenv)
	return u, nil
}

// defaultProtocol is Chat for a moved openai, which is how any server is named.
func defaultProtocol(name, host string) string {
	if host == "" && name == "anthropic" {
		return wire.Anthropic
	}
	return cmp.Or(makers[host], wire.Chat)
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

// header returns the headers of a request to the provider.
func (u *upstream) header() http.Header {
	header := http.Header{"User-Agent": {"ralphflow"}, "Accept": {"text/event-stream, application/json"}}
	messages := u.protocol.name == wire.Anthropic
	if messages {
		header.Set("Anthropic-Version", anthropic.Version)
	}
	if u.key != "" && messages {
		header.Set("X-Api-Key", u.key)
	}
	// Others who serve Messages differ on which of the two they read.
	if u.key != "" && u.host != "anthropic" {
		header.Set("Authorization", "Bearer "+u.key)
	}
	return header
}

// at returns the provider with another of its endpoints, such as "/models".
func (u *upstream) at(route string) *upstream {
	other := *u
	other.endpoint = new(*u.endpoint)
	other.endpoint.Path = strings.TrimSuffix(u.endpoint.Path, u.protocol.route) + route
	return &other
}
