package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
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
	lister := *u
	lister.endpoint = new(*u.endpoint)
	lister.endpoint.Path = strings.TrimSuffix(u.endpoint.Path, u.protocol.route) + "/models"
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

// serveModels lists the names that the configuration gives. No provider is asked.
func (h *Handler) serveModels(w http.ResponseWriter, r *http.Request) {
	b := h.bridge.Load()
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(b.models)), func(name string) bool { return strings.Contains(name, "*") })
	if model, _, err := b.route(""); err == nil && !slices.Contains(names, b.defaultModel) {
		names = slices.Insert(names, 0, model.Provider+"/"+model.Model)
	}
	forAnthropic := r.Header.Get("Anthropic-Version") != ""
	data := make([]wire.Object, len(names))
	for i, name := range names {
		if data[i] = (wire.Object{"id", name, "object", "model", "created", 0, "owned_by", "ralphflow"}); forAnthropic {
			data[i] = wire.Object{"id", name, "type", "model", "display_name", name, "created_at", "1970-01-01T00:00:00Z"}
		}
	}
	list := wire.Object{"object", "list", "data", data}
	if forAnthropic {
		ends := []string{""}
		if len(names) > 0 {
			ends = names
		}
		list = wire.Object{"data", data, "has_more", false, "first_id", wire.OrNull(ends[0]), "last_id", wire.OrNull(ends[len(ends)-1])}
	}
	writeJSON(w, http.StatusOK, list)
}
