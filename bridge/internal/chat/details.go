package chat

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/bridge/internal/wire"
)

// detail is what we read of an entry of reasoning_details.
type detail struct {
	Type      string `json:"type"`
	Index     int    `json:"index"`
	Text      string `json:"text"`
	Summary   string `json:"summary"`
	Signature string `json:"signature"`
}

// detailText names the field that streams in pieces, by type of detail.
var detailText = map[string]string{"reasoning.text": "text", "reasoning.summary": "summary"}

// readDetail returns the zero detail for an entry of another shape, which then
// travels untouched.
func readDetail(raw json.RawMessage) detail {
	var d detail
	if json.Unmarshal(raw, &d) != nil {
		return detail{}
	}
	return d
}

func (d detail) continuedBy(next detail) bool {
	return detailText[d.Type] != "" && d.Signature == "" && next.Type == d.Type && next.Index == d.Index
}

// joinDetails puts streamed pieces back together, because a signature is only
// valid beside the whole of the text that it signs.
func joinDetails(pieces []json.RawMessage) []json.RawMessage {
	var whole []json.RawMessage
	for len(pieces) > 0 {
		last, n := readDetail(pieces[0]), 1
		var text strings.Builder
		text.WriteString(last.Text + last.Summary)
		for ; n < len(pieces); n++ {
			next := readDetail(pieces[n])
			if !last.continuedBy(next) {
				break
			}
			text.WriteString(next.Text + next.Summary)
			last = next
		}
		whole = append(whole, mergeDetail(pieces[:n], detailText[last.Type], text.String())...)
		pieces = pieces[n:]
	}
	return whole
}

// mergeDetail makes one entry with the fields of all the pieces, or leaves them as they are.
func mergeDetail(pieces []json.RawMessage, textField, text string) []json.RawMessage {
	if len(pieces) == 1 {
		return pieces
	}
	merged := map[string]any{}
	for _, piece := range pieces {
		var fields map[string]json.RawMessage
		if json.Unmarshal(piece, &fields) != nil {
			return pieces
		}
		for name, value := range fields {
			if merged[name] == nil || wire.Present(value) && string(value) != `""` {
				merged[name] = value
			}
		}
	}
	merged[textField] = text
	var entry wire.Object
	for _, name := range slices.Sorted(maps.Keys(merged)) {
		entry = append(entry, name, merged[name])
	}
	return []json.RawMessage{wire.Append(nil, entry)}
}
