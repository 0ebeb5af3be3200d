package workflow

import "testing"

func TestExpandReplacesKnownNamesOnce(t *testing.T) {
	values := map[string]string{"task": "print {{vars.style}} for $1", "vars.style": "strict", "vars.none": ""}
	for prompt, want := range map[string]string{
		"{{task}}, {{ vars.style }}":    "print {{vars.style}} for $1, strict",
		"[{{vars.none}}]":               "[]",
		"{{vars.other}} {{ .Name }} {}": "{{vars.other}} {{ .Name }} {}",
		"{{{vars.style}}} {{ {{task":    "{strict} {{ {{task",
	} {
		checkEqual(t, Expand(prompt, values), want)
	}
}

func TestDurationsAreWrittenAsPeopleWriteThem(t *testing.T) {
	for _, text := range []string{"0s", "500ms", "10s", "5m", "10m", "1m30s", "1h", "10h", "1h30m", "1h5s"} {
		var d, again Duration
		if err := d.UnmarshalText([]byte(text)); err != nil {
			t.Fatal(err)
		}
		written, err := d.MarshalText()
		if err != nil || again.UnmarshalText(written) != nil || again != d {
			t.Errorf("%s was written as %s, %v", text, written, err)
		}
		checkEqual(t, string(written), text)
	}
	if new(Duration).UnmarshalText([]byte("5")) == nil {
		t.Error("a number with no unit was accepted")
	}
}
