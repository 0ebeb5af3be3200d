package bridge

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/ralphflow/ralphflow/bridge/internal/anthropic"
	"github.com/ralphflow/ralphflow/bridge/internal/chat"
	"github.com/ralphflow/ralphflow/bridge/internal/responses"
	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

// protocol is a codec, for both directions.
type protocol struct {
	name string
	// route follows the version in an address.
	route         string
	encodeRequest func(*llm.Request, *wire.Target) ([]byte, error)
	newDecoder    func([]llm.Item, *wire.Target) wire.Decoder
	decodeRequest func(*wire.Value) *wire.Incoming
}

var protocols = map[string]*protocol{
	wire.Chat:      {wire.Chat, "/chat/completions", chat.EncodeRequest, chat.NewDecoder, chat.DecodeRequest},
	wire.Responses: {wire.Responses, "/responses", responses.EncodeRequest, responses.NewDecoder, responses.DecodeRequest},
	wire.Anthropic: {wire.Anthropic, "/messages", anthropic.EncodeRequest, anthropic.NewDecoder, anthropic.DecodeRequest},
}

// endpoint adds /v1 only to a bare host, since other paths carry their own
// version. Anthropic's base addresses never do.
func (p *protocol) endpoint(baseURL string) (*url.URL, bool) {
	address, err := url.Parse(baseURL)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, false
	}
	switch path := strings.TrimRight(address.Path, "/"); {
	case strings.HasSuffix(path, p.route):
		address.Path = path
	case p.name == wire.Anthropic:
		address.Path = strings.TrimSuffix(path, "/v1") + "/v1" + p.route
	default:
		address.Path = cmp.Or(path, "/v1") + p.route
	}
	return address, true
}

func (p *protocol) encodeError(failure *llm.Error) (int, wire.Object) {
	if p.name == wire.Anthropic {
		return anthropic.EncodeError(failure)
	}
	return wire.Status(failure), wire.OpenAIError(failure)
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
