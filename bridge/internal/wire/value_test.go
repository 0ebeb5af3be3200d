package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"testing"
	"unicode/utf8"
)

// rebuild copies a value through the accessors that codecs use.
func rebuild(v *Value) any {
	switch {
	case v.IsString():
		return []any{v.Text(), v.Str(), Joined{{Text: v.Text()}, {}, {Text: v.Text()}}}
	case v.IsObject():
		object := Object{}
		for key, member := range v.Members {
			object = append(object, key, rebuild(member))
		}
		return object
	case v.IsList():
		list := []any{}
		for element := range v.All {
			list = append(list, rebuild(element))
		}
		return list
	}
	return v.Raw()
}

// rebuilt is what rebuild should make of a value that encoding/json has read.
func rebuilt(value any) any {
	switch value := value.(type) {
	case string:
		if value == "" {
			return []any{"", "", ""}
		}
		return []any{value, value, value + "\n\n" + value}
	case map[string]any:
		for key, member := range value {
			value[key] = rebuilt(member)
		}
	case []any:
		for i, element := range value {
			value[i] = rebuilt(element)
		}
	}
	return value
}

func standard(data []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if !json.Valid(data) || decoder.Decode(&value) != nil {
		return nil
	}
	return value
}

func FuzzParseAndAppendAgreeWithTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{
		`{}`, ` {"a" : [1, -0.5e999, true, null, {"b":""}], "a":"\u00e9\n\""} `, `{"\ud83d":"\ude00\ud83d\ude00"}`, "{\"a\":\"\xff\"}", `{"a":`, `[]`, `{}{}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		want, isObject := standard(bytes.TrimPrefix(data, []byte("\ufeff"))).(map[string]any)
		root, err := Parse(data)
		if errors.Is(err, errTooDeep) {
			return
		}
		if (err == nil) != isObject {
			t.Fatalf("got %v, where encoding/json read %v", err, want)
		}
		if err != nil {
			return
		}
		got := Append(nil, rebuild(root))
		if !reflect.DeepEqual(standard(got), rebuilt(want)) || !utf8.Valid(got) || bytes.ContainsAny(got, "\r\n") {
			t.Fatalf("got %s, want %v", got, want)
		}
	})
}

func TestUnreadMembersGoBackWhereTheyWere(t *testing.T) {
	root, err := Parse([]byte(`{"read":1,"a":{"read":1,"x":1,"b":{"read":1,"y.z":2}},"a-":3,"gone":{"read":1,"x":4},"own":5,"empty":6,"null":null}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, v := range []*Value{root, root.Get("a"), root.Get("a").Get("b"), root.Get("gone")} {
		v.Skip("read")
	}
	got := Append(nil, Object{"a", Object{"b", Group{}}, "gone", Object(nil), "own", 0, "empty", nil}.With(root.Rest(Chat)))
	if want := `{"a":{"b":{"y.z":2},"x":1},"own":0,"empty":6,"a-":3}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
