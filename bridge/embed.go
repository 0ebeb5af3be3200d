package bridge

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"

	"github.com/sashabaranov/go-openai"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
	"github.com/ralphflow/ralphflow/llm"
)

const maxEmbeddings = 64 << 20

// Embed returns a vector for each text, in order and all of one length, from the
// embeddings endpoint of the provider that a model's name leads to. It asks once,
// for as long as ctx allows, and follows no fallback, since the vectors of two
// models cannot be compared. The error is an *llm.Error.
func (b *Bridge) Embed(ctx context.Context, name string, texts []string) ([][]float32, error) {
	model, u, failure := b.route(name)
	if failure != nil {
		return nil, failure
	}
	embedder := u.at("/embeddings")
	vectors, err := embedder.embed(ctx, model.Model, texts)
	if err != nil {
		return nil, embedder.explain(err)
	}
	return vectors, nil
}

func (u *upstream) embed(ctx context.Context, model string, texts []string) ([][]float32, error) {
	config := openai.DefaultConfig("")
	config.HTTPClient = endpointDoer{u}
	reply, err := openai.NewClientWithConfig(config).CreateEmbeddings(ctx, openai.EmbeddingRequestStrings{Input: texts, Model: openai.EmbeddingModel(model)})
	if err != nil {
		return nil, err
	}
	// Stable, because some servers leave every index 0.
	slices.SortStableFunc(reply.Data, func(x, y openai.Embedding) int { return x.Index - y.Index })
	var vectors [][]float32
	for _, item := range reply.Data {
		if len(item.Embedding) > 0 && len(item.Embedding) == len(reply.Data[0].Embedding) {
			vectors = append(vectors, item.Embedding)
		}
	}
	if len(vectors) != len(texts) || len(reply.Data) != len(texts) {
		return nil, &llm.Error{Kind: llm.InvalidRequest, Message: "the reply does not have one vector for each text"}
	}
	return vectors, nil
}

// endpointDoer sends go-openai's request to an upstream's endpoint, with its key.
type endpointDoer struct{ *upstream }

func (d endpointDoer) Do(request *http.Request) (*http.Response, error) {
	request.URL, request.Host, request.Header = d.endpoint, "", d.header()
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	response, err := d.client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		failure := rejection(response, response.Body, &wire.Target{Protocol: d.protocol.name, Quirks: d.quirks})
		return nil, errors.Join(failure, response.Body.Close())
	}
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.LimitReader(response.Body, maxEmbeddings), response.Body}
	return response, nil
}
