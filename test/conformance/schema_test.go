package conformance_test

import (
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	w "github.com/ralphflow/ralphflow/internal/wiretest"
)

const openAISpec = "../../../shared/openapi/openai.json.gz"

// schemaNames has the schemas of a request, a reply, an event and an error.
var schemaNames = map[string][4]string{
	w.Chat:      {"CreateChatCompletionRequest", "CreateChatCompletionResponse", "CreateChatCompletionStreamResponse", "ErrorResponse"},
	w.Responses: {"CreateResponse", "Response", "ResponseStreamEvent", "ErrorResponse"},
	w.Messages:  {"CreateMessageParams", "Message", "MessageStreamEvent", "ErrorResponse"},
}

const (
	ofRequest = iota
	ofReply
	ofEvent
	ofError
)

var compilers = map[string]*jsonschema.Compiler{}

func specPath(t *testing.T, protocol string) string {
	if protocol != w.Messages {
		return openAISpec
	}
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/anthropics/anthropic-sdk-go/v2").Output()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(strings.TrimSpace(string(dir)), "scripts", "mock-spec.json.gz")
}

func compiler(t *testing.T, protocol string) *jsonschema.Compiler {
	if c := compilers[protocol]; c != nil {
		return c
	}
	file, err := os.Open(specPath(t, protocol))
	if errors.Is(err, fs.ErrNotExist) && protocol != w.Messages {
		t.Skip("put OpenAI's OpenAPI file, gzipped, at " + openAISpec)
	}
	must(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	must(t, err)
	spec, err := jsonschema.UnmarshalJSON(unzipped)
	must(t, err)
	c := jsonschema.NewCompiler()
	must(t, c.AddResource("urn:spec", w.Object{"components": w.Object{"schemas": modernise(w.Doc{Value: spec}.At("components.schemas").Value)}}))
	compilers[protocol] = c
	return c
}

// unicodeEscape is spelt otherwise in Go's regular expressions.
var unicodeEscape = regexp.MustCompile(`\\u([0-9a-fA-F]{4})`)

// modernise reads a schema as its vendor means it: nullable is from OpenAPI
// 3.0, and the branches of a oneOf overlap.
func modernise(value any) any {
	switch value := value.(type) {
	case []any:
		for i := range value {
			value[i] = modernise(value[i])
		}
	case w.Object:
		for key := range value {
			value[key] = modernise(value[key])
		}
		if pattern, ok := value["pattern"].(string); ok {
			value["pattern"] = unicodeEscape.ReplaceAllString(pattern, `\x{$1}`)
		}
		delete(value, "$recursiveRef")
		delete(value, "$recursiveAnchor")
		if branches, ok := value["oneOf"]; ok && value["anyOf"] == nil {
			value["anyOf"] = branches
			delete(value, "oneOf")
		}
		if value["nullable"] == true {
			return w.Object{"anyOf": []any{value, w.Object{"type": "null"}}}
		}
	}
	return value
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func validate(t *testing.T, protocol string, kind int, body w.Doc) {
	t.Helper()
	schema, err := compiler(t, protocol).Compile("urn:spec#/components/schemas/" + schemaNames[protocol][kind])
	must(t, err)
	if err := schema.Validate(body.Value); err != nil {
		t.Errorf("%s\n%.1500v", w.JSON(body.Value), err)
	}
}

func (s *stage) post(t *testing.T, body string) string {
	response, err := http.Post(s.url+w.Paths[s.client], "application/json", strings.NewReader(body))
	must(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(t, err)
	return string(text)
}

func TestWhatClientsGetFitsTheVendorsSchemas(t *testing.T) {
	for _, client := range w.Protocols {
		eachScene(t, client, func(t *testing.T, s *stage) {
			kind := ofReply
			if s.want == "" {
				kind = ofError
			}
			validate(t, client, kind, w.Parse(s.post(t, s.body(""))))
			events, err := w.Events(s.post(t, s.streamBody()))
			must(t, err)
			for _, event := range events {
				if event.At("error").Value != nil {
					validate(t, client, ofError, event)
				} else {
					validate(t, client, ofEvent, event)
				}
			}
		})
	}
}

// settings uses what each protocol can ask for.
var settings = map[string]string{
	w.Chat: `"tools":[{"type":"function","function":{"name":"f"}}],"tool_choice":{"type":"function","function":{"name":"f"}},"parallel_tool_calls":false,` +
		`"temperature":1.5,"stop":"END","reasoning_effort":"low","response_format":{"type":"json_schema","json_schema":{"name":"n","schema":{"type":"object"}}},` +
		`"messages":[{"role":"user","content":[{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}]}]`,
	w.Responses: `"tools":[{"type":"function","name":"f"}],"max_output_tokens":5,"reasoning":{"effort":"high","summary":"auto"},"text":{"format":{"type":"json_object"}},` +
		`"input":[{"type":"function_call","call_id":"a","name":"f","arguments":""},` +
		`{"type":"function_call_output","call_id":"a","output":[{"type":"input_image","image_url":"data:image/png;base64,AAAA"}]}]`,
	w.Messages: `"tools":[{"name":"f","input_schema":{"type":"object"}}],"tool_choice":{"type":"any"},"top_p":0.5,"thinking":{"type":"enabled","budget_tokens":2000},` +
		`"messages":[{"role":"user","content":[{"type":"image","source":{"type":"url","url":"https://images.test/a.png"}}]}]`,
}

func TestWhatProvidersGetFitsTheVendorsSchemas(t *testing.T) {
	for _, client := range w.Protocols {
		eachScene(t, client, func(t *testing.T, s *stage) {
			reply, err := w.ReadReply(client, s.post(t, s.body("")))
			if s.want == "" {
				s.post(t, s.body(settings[client]))
			} else {
				must(t, err)
				s.post(t, s.body("", append(reply.Items, w.Result("a", "ok"), w.Say("user", "more"))...))
			}
			if len(s.sent) != 2 {
				t.Fatalf("%d requests were sent", len(s.sent))
			}
			validate(t, s.upstream, ofRequest, w.Parse(<-s.sent))
			validate(t, s.upstream, ofRequest, w.Parse(<-s.sent))
		})
	}
}
