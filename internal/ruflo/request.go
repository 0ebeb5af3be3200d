package ruflo

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/clip"
	"github.com/ralphflow/ralphflow/internal/yamlfile"
)

const (
	requestIDHeader = "X-Ruflo-Request-ID"
	maxBody         = 64 << 20
	maxID           = 256
	maxName         = 100
	requestShape    = `send {"request_id": …, "adapter": …, "input": …}`
)

type request struct {
	id, adapter, format string
	input               json.RawMessage
}

// readRequest returns as much as it could read, and always an id.
func readRequest(w http.ResponseWriter, r *http.Request) (request, error) {
	req := request{id: rand.Text()}
	body, err := readBody(w, r)
	if err != nil {
		return req, err
	}
	if body.has("request_id") {
		id, ok := decode[string](body["request_id"])
		if number, isNumber := decode[json.Number](body["request_id"]); !ok && isNumber {
			id, ok = number.String(), true
		}
		if !ok || len(id) > maxID {
			return req, refuse(http.StatusBadRequest, "request_id must be a string of at most %d bytes", maxID)
		}
		req.id = cmp.Or(id, req.id)
	}
	req.adapter, req.input = clip.Head(body.text("adapter"), maxName+1), body["input"]
	req.format = cmp.Or(clip.Head(body.text("output_format"), maxName), defaultFormat)
	switch {
	case !body.has("input"):
		return req, refuse(http.StatusBadRequest, "the request has no input; %s", requestShape)
	case !slices.Contains(formats, req.format) || body.has("output_format") && !isString(body["output_format"]):
		hint := yamlfile.Suggest(req.format, "the formats are", formats)
		return req, refuse(http.StatusBadRequest, "unknown output_format %s; %s", clip.Line(string(body["output_format"]), maxName), hint)
	}
	return req, nil
}

func readBody(w http.ResponseWriter, r *http.Request) (object, error) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return nil, refuse(http.StatusMethodNotAllowed, "only POST is served here; %s", requestShape)
	}
	tooLarge := refuse(http.StatusRequestEntityTooLarge, "the body is over %d MB; send a shorter input", maxBody>>20)
	if r.ContentLength > maxBody {
		return nil, tooLarge
	}
	raw, err := readShallow(http.MaxBytesReader(w, r.Body, maxBody))
	if _, cut := errors.AsType[*http.MaxBytesError](err); cut {
		return nil, tooLarge
	}
	if err != nil {
		cause := strings.TrimPrefix(err.Error(), "jsontext: ")
		return nil, refuse(http.StatusBadRequest, "the body cannot be read as JSON: %s; %s", clip.Line(cause, 200), requestShape)
	}
	body, ok := decode[object](raw)
	if !ok {
		return nil, refuse(http.StatusBadRequest, "the body is not one JSON object; %s", requestShape)
	}
	return body, nil
}

// headerText percent-encodes the bytes that a header cannot carry.
func headerText(text string) string {
	var out strings.Builder
	for _, b := range []byte(text) {
		if b < ' ' || b > '~' {
			fmt.Fprintf(&out, "%%%02X", b)
		} else {
			out.WriteByte(b)
		}
	}
	return out.String()
}
