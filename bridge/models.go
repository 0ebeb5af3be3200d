package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

const (
	listTimeout  = 30 * time.Second
	maxModelList = 32 << 20
)

// ListModels asks a provider for the ids of its models. The error is an *llm.Error.
func (b *Bridge) ListModels(ctx context.Context, provider string) ([]string, error) {
	u := b.upstream(provider)
	if u == nil {
		return nil, b.unknownProvider(provider)
	}
	if err := u.checkKey(); err != nil {
		return nil, err
	}
	lister := u.at("/models")
	if u.host == "anthropic" {
		lister.endpoint.RawQuery = "limit=1000"
	}
	list, err := lister.listModels(ctx)
	if err != nil {
		return nil, lister.explain(err)
	}
	ids := make([]string, len(list.Data))
	for i, model := range list.Data {
		ids[i] = strings.TrimPrefix(model.ID, "models/") // Gemini lists them so, and takes them either way.
	}
	return ids, nil
}

// modelList reads only the ids: go-openai's type refuses a list over fields that servers fill as they like.
type modelList struct {
	Data []struct{ ID string }
}

func (u *upstream) listModels(ctx context.Context) (list modelList, err error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, u.endpoint.String(), nil)
	if err != nil {
		return list, err
	}
	request.Header = u.header()
	response, err := u.client.Do(request)
	if err != nil {
		return list, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return list, rejection(response, response.Body, &wire.Target{Protocol: u.protocol.name, Quirks: u.quirks})
	}
	var document struct {
		modelList
		Error json.RawMessage
	}
	err = json.NewDecoder(io.LimitReader(response.Body, maxModelList)).Decode(&document)
	if err == nil && wire.IsError(document.Error) {
		err = errors.New(string(document.Error))
	}
	if list = document.modelList; err != nil {
		return list, &llm.Error{Kind: llm.InvalidRequest, Status: response.StatusCode, Message: "not a list of models: " + err.Error()}
	}
	return list, nil
}
