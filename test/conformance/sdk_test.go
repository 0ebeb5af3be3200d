package conformance_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	w "github.com/ralphflow/ralphflow/internal/wiretest"
)

func (s *stage) openAIOptions() []option.RequestOption {
	return []option.RequestOption{
		option.WithBaseURL(s.url + "/v1"), option.WithAPIKey("dummy"), option.WithMaxRetries(0),
		option.WithRequestBody("application/json", []byte(s.streamBody())),
	}
}

func TestOpenAIGoSDKAssemblesChatStreams(t *testing.T) {
	eachScene(t, w.Chat, func(t *testing.T, s *stage) {
		service := openai.NewChatCompletionService()
		stream := service.NewStreaming(t.Context(), openai.ChatCompletionNewParams{}, s.openAIOptions()...)
		defer stream.Close()
		var whole openai.ChatCompletionAccumulator
		for stream.Next() {
			if !whole.AddChunk(stream.Current()) {
				t.Errorf("refused %s", stream.Current().RawJSON())
			}
		}
		s.judge(t, w.JSON(whole.ChatCompletion), stream.Err())
	})
}

func TestOpenAIGoSDKAssemblesResponsesStreams(t *testing.T) {
	eachScene(t, w.Responses, func(t *testing.T, s *stage) {
		service := responses.NewResponseService()
		stream := service.NewStreaming(t.Context(), responses.ResponseNewParams{}, s.openAIOptions()...)
		defer stream.Close()
		var whole responses.ResponseAccumulator
		var last responses.Response
		for stream.Next() {
			var event responses.ResponsesServerEventUnion
			if err := json.Unmarshal([]byte(stream.Current().RawJSON()), &event); err != nil {
				t.Fatal(err)
			}
			if err := whole.AddEvent(event); err != nil {
				t.Errorf("%v: %s", err, stream.Current().RawJSON())
			}
			last = stream.Current().Response
		}
		var failure error
		if last.Status == responses.ResponseStatusFailed {
			failure = errors.New(last.Error.Message)
		} else if got := whole.Snapshot().OutputText(); got != last.OutputText() {
			t.Errorf("the deltas make %q, and the last event has %q", got, last.OutputText())
		}
		s.judge(t, last.RawJSON(), cmp.Or(stream.Err(), failure))
	})
}

func TestAnthropicGoSDKAssemblesStreams(t *testing.T) {
	eachScene(t, w.Messages, func(t *testing.T, s *stage) {
		service := anthropic.NewMessageService(anthropicoption.WithBaseURL(s.url), anthropicoption.WithAPIKey("dummy"), anthropicoption.WithMaxRetries(0))
		stream := service.NewStreaming(t.Context(), anthropic.MessageNewParams{}, anthropicoption.WithRequestBody("application/json", []byte(s.streamBody())))
		defer stream.Close()
		var whole anthropic.Message
		for stream.Next() {
			if err := whole.Accumulate(stream.Current()); err != nil {
				t.Errorf("%v: %s", err, stream.Current().RawJSON())
			}
		}
		s.judge(t, whole.RawJSON(), stream.Err())
	})
}
