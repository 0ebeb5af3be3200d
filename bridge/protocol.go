package bridge

import (
	"cmp"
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
