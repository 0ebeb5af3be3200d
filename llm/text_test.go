package llm

import (
	"encoding/json"
	"testing"
)

func TestTextReadsAndWritesLikeAString(t *testing.T) {
	for _, literal := range []string{`""`, `"plain"`, `"a\n\"b\"\\"`, `"\u4e2d文\ud83d\ude00"`, `"\/"`} {
		var text Text
		var want, again string
		if json.Unmarshal([]byte(literal), &text) != nil || json.Unmarshal([]byte(literal), &want) != nil {
			t.Fatalf("cannot read %s", literal)
		}
		if text.String() != want || text.Len() < len(want) || (text.Len() == 0) != (want == "") {
			t.Errorf("%s reads as %q, of length %d", literal, text, text.Len())
		}
		if got := string(text.AppendJSON(nil)); got != literal {
			t.Errorf("%s is passed on as %s", literal, got)
		}
		if err := json.Unmarshal(NewText(want).AppendJSON(nil), &again); err != nil || again != want {
			t.Errorf("%q comes back as %q, %v", want, again, err)
		}
	}
}

func TestTextRefusesOtherValues(t *testing.T) {
	for _, literal := range []string{`1`, `{}`, `["a"]`, `true`} {
		if json.Unmarshal([]byte(literal), new(Text)) == nil {
			t.Errorf("%s was read as text", literal)
		}
	}
}
