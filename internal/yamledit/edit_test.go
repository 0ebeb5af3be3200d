package yamledit

import (
	"encoding/json"
	"strings"
	"testing"
)

func edit(t *testing.T, text string) (e Edit) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &e); err != nil {
		t.Fatal(err)
	}
	return e
}

// sides reads a text in which lines that go start with "<", and those that come with ">".
func sides(diff string) (before, after string) {
	for line := range strings.Lines(strings.TrimPrefix(diff, "\n")) {
		if line == "\n" {
			line = " \n"
		}
		if line[0] != '>' {
			before += line[1:]
		}
		if line[0] != '<' {
			after += line[1:]
		}
	}
	return before, after
}

func TestAnEditTouchesOnlyItsOwnLines(t *testing.T) {
	for name, tc := range map[string]struct{ edit, diff string }{
		"a value keeps its quotes and comment": {`{"op":"set","step":"a","field":"do","value":"it's"}`, `
 steps:
   - id: a
<    do:   'x'   # why
>    do:   'it''s'   # why
`},
		"text that looks like YAML stays text": {`{"op":"set","step":"a","field":"do","value":"{{task}}: #1"}`, `
 steps:
   - id: a
<    do: x
>    do: "{{task}}: #1"
`},
		"several lines become a block": {`{"op":"set","step":"a","field":"do","value":"一\n\n 二\n"}`, `
 steps:
   - id: a
<    do: x # why
>    do: | # why
>      一
>
>       二
     check: y
`},
		"a block keeps its indentation": {`{"op":"set","step":"a","field":"do","value":"one\n2\n"}`, `
 steps:
   - id: a
     do: |
           one
<          two
>          2
     # next
`},
		"a folded block keeps its wrapping": {`{"op":"set","step":"a","field":"do","value":"one two 3 four five\n"}`, `
 steps:
   - id: a
     do: >
       one two
<      three four
>      3 four
       five
`},
		"text that a block cannot hold is quoted": {`{"op":"set","step":"a","field":"do","value":" x\n\u001b"}`, `
 steps:
   - id: a
<    do: |
<      one
>    do: " x\n\x1b"
`},
		"a new key goes where it reads best": {`{"op":"set","step":"a","field":"verify","value":["go vet ./...",{"use":"test","retries":1}]}`, `
 steps:
 - id: a
   do: x
>  verify:
>  - go vet ./...
>  - {use: test, retries: 1}
   # judged
   check: y
`},
		"a list is changed item by item": {`{"op":"set","step":"a","field":"verify","value":["one",{"use":"test","expect":"fail"},"4"]}`, `
 steps:
   - id: a
     verify:
       - one  # 1
<      # 2
<      - two
       - use: test  # 3
         expect: fail
<      - four  # 4
>      - "4"  # 4
`},
		"a value becomes a list": {`{"op":"set","step":"a","field":"verify","value":["a b","c"]}`, `
 steps:
   - id: a
<    verify: a b  # why
>    verify:  # why
>      - a b
>      - c
`},
		"a list becomes a value": {`{"op":"set","step":"a","field":"on_pass","value":"done"}`, `
 steps:
   - id: a
<    on_pass:  # why
<      - to: a
>    on_pass: done  # why
`},
		"the key beside the dash is removed": {`{"op":"set","step":"a","field":"desc"}`, `
 steps:
<  - desc: x
<    id: a
>  - id: a
`},
		"a top key goes above the steps": {`{"op":"set","field":"budget","value":{"cost":2.5,"time":"8h"}}`, `
 # mine
>budget: {cost: 2.5, time: 8h}
 steps: [{id: a}]
`},
		"an inherited value is overridden": {`{"op":"set","step":"a","field":"reset","value":false}`, `
 x-d: &d {reset: true}
 steps:
   - <<: *d
     id: a
>    reset: false
`},
		"the first step": {`{"op":"add","value":{"id":"a","do":"x"}}`, `
<steps: []
>steps:
>  - id: a
>    do: x
`},
		"a file with nothing in it": {`{"op":"add","value":{"id":"a"}}`, `
 # mine
>steps:
>  - id: a
`},
		"the last step to go": {`{"op":"remove","step":"a"}`, `
<steps:  # mine
<  - id: a
>steps: []  # mine
`},
		"a new step joins the pass edge": {`{"op":"add","step":"a","value":{"id":"n","do":"x"}}`, `
 steps:
   - id: a
<    on_pass: b
>    on_pass: n
     # a's

>  - id: n
>    do: x
>    on_pass: b
>
   # b's
   - id: b
`},
		"a step before the others": {`{"op":"add","value":{"id":"n","run":""}}`, `
 steps:
>  - id: n
>    run: ""
>
   # a's
   - id: a
`},
		"a new branch": {`{"op":"add","step":"b","value":{"id":"n","do":"x, y"}}`, `
 steps:
   - id: a
<    parallel: [{id: b}]
>    parallel: [{id: b}, {id: n, do: "x, y"}]
`},
		"a removal is followed": {`{"op":"remove","step":"b"}`, `
<manual_step: [b]
<manual_phase: a.do, b.do,c.check
>manual_phase: a.do,c.check
 steps:
   - id: a
>    on_pass: done

<  # b's
<  - id: b
<    on_pass: done
<
   - id: c
<    on_pass: [{when: x, to: b}, a]
<    on_fail: b
>    on_pass: [{when: x, to: done}, a]
>    on_fail: c
`},
		"comments move with their step": {`{"op":"move","step":"b","index":0}`, `
 steps:
>  # b's
>  - id: b
>    on_pass: a
>
>  # banner
>
   # a's
   - id: a
<    on_pass: b
>    on_pass: done
     # a's too
<
<  # banner
<
<  # b's
<  - id: b
<    on_pass: done
 # the end
`},
		"commas stay in place": {`{"op":"move","step":"b","index":0}`, `
 steps: [
<  {id: a},  # a's
<  {id: b}  # b's
>  {id: b},  # b's
>  {id: a}  # a's
 ]
`},
		"a rename is followed": {`{"op":"rename","step":"a","to":"n-1"}`, `
<x-d: &d {on_fail: a}
<manual_phase: "a.do,aa.do,a.check"
>x-d: &d {on_fail: n-1}
>manual_phase: "n-1.do,aa.do,n-1.check"
 steps:
<  - id: &first a
>  - id: &first n-1
     do: a
   - <<: *d
     id: aa
<    for_each: steps.a.files
<    do: Port {{ steps.a.kind }}, not steps.a.kind
<    on_pass: [{when: 'steps.a.kind == "a"', to: a}, *first]
>    for_each: steps.n-1.files
>    do: Port {{ steps.n-1.kind }}, not steps.a.kind
>    on_pass: [{when: 'steps["n-1"].kind == "a"', to: n-1}, *first]
`},
		"a route gets another target": {`{"op":"edge","step":"a","field":"on_pass","index":0,"to":"done"}`, `
 steps:
   - id: a
     on_pass:
<      - {when: x, to: a}
>      - {when: x, to: done}
       - to: a
`},
		"an edge that is implied is not written": {`{"op":"edge","step":"a","field":"on_fail","to":"a"}`, `
 steps: [{id: a}]
`},
		"a gate joins a string": {`{"op":"gate","step":"a","field":"check","on":true}`, `
<manual_phase: a.do
>manual_phase: a.do, a.check
 steps: [{id: a}]
`},
	} {
		before, after := sides(tc.diff)
		for form, save := range map[string]func(string) string{
			"as written":    func(s string) string { return s },
			"BOM and CRLF":  func(s string) string { return bom + strings.ReplaceAll(s, "\n", "\r\n") },
			"no last break": func(s string) string { return strings.TrimSuffix(s, "\n") },
		} {
			if got, err := Apply(save(before), edit(t, tc.edit)); err != nil || got != save(after) {
				t.Errorf("%s, %s: got %v\n%s\nwant\n%s", name, form, err, got, save(after))
			}
		}
	}
}

func TestWhatCannotBeDoneIsRefusedWithTheReason(t *testing.T) {
	const file = `x-d: &d {reset: true}
x-s: &s {id: s}
steps:
  - {<<: *d, id: a, do: &text x}
  - {id: b, do: *text, parallel: [{id: c}]}
  - *s
  - {id: twin}
  - {id: twin}
`
	for e, want := range map[string]string{
		`{"op":"set","step":"a","field":"do","value":"y"}`:          "line 4: this change would break an alias",
		`{"op":"move","step":"b","index":0}`:                        "alias",
		`{"op":"remove","step":"a"}`:                                "alias",
		`{"op":"set","step":"a","field":"reset"}`:                   "through an alias from line 1",
		`{"op":"set","step":"s","field":"do","value":"y"}`:          "through an alias from line 2",
		`{"op":"set","step":"a","field":"id","value":"y"}`:          "renaming",
		`{"op":"remove","step":"c"}`:                                "only branch",
		`{"op":"remove","step":"twin"}`:                             "2 steps are called",
		`{"op":"remove","step":"z"}`:                                `no step "z"`,
		`{"op":"rename","step":"a","to":"c"}`:                       "already",
		`{"op":"rename","step":"a","to":"x y"}`:                     "use letters",
		`{"op":"add","value":{"id":"done"}}`:                        "ends the workflow",
		`{"op":"add"}`:                                              "cannot be a step id",
		`{"op":"move","step":"a","index":9}`:                        "place 10 of 5",
		`{"op":"edge","step":"a","field":"on_fail","to":"done"}`:    "never completes",
		`{"op":"edge","step":"a","field":"on_pass","to":"c"}`:       "into a parallel branch",
		`{"op":"edge","step":"c","field":"on_pass","to":"a"}`:       "has no edges",
		`{"op":"set","field":"vars","value":[[[[[[[[[[1]]]]]]]]]]}`: "too big",
		`{"op":"paint","step":"a"}`:                                 "no edit called",
	} {
		if got, err := Apply(file, edit(t, e)); err == nil || got != "" || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, %v; want %q", e, got, err, want)
		}
	}
	for _, text := range []string{"- a", "a: [", "a: &a [*a]", "a: 1\n---\nb: 2"} {
		if _, err := Apply(text, Edit{Op: Set, Field: "description", Value: []byte(`"x"`)}); err == nil {
			t.Errorf("%q was edited", text)
		}
	}
}

func TestEachLineKeepsItsOwnBreak(t *testing.T) {
	got := Restore(bom+"a\r\n\nb\nc\r\n\r\nd\r\ne", "a\n\nnew\nb\nC\n\nd\ne")
	if want := bom + "a\r\n\nnew\r\nb\nC\r\n\r\nd\r\ne"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnOutlineHasEachStepsLinesAndFieldsAsWritten(t *testing.T) {
	outline, err := Read("x-d: &d {reset: true}\nvars: {v: 1.10}\nsteps:\n  # one\n  - id: a\n    <<: *d\n    parallel:\n      - {id: b, race: 2}\n\n  - id: c\n")
	if err != nil {
		t.Fatal(err)
	}
	got, _ := json.Marshal(outline)
	want := `{"fields":{"vars":{"v":"1.10"}},"lines":{"steps":3,"vars":2,"x-d":1},"steps":[` +
		`{"id":"a","first":4,"last":8,"fields":{"id":"a","reset":true},"lines":{"id":5,"parallel":7}},` +
		`{"id":"b","parent":"a","first":8,"last":8,"fields":{"id":"b","race":2},"lines":{"id":8,"race":8}},` +
		`{"id":"c","first":10,"last":10,"fields":{"id":"c"},"lines":{"id":10}}]}`
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
