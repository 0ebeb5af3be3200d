package phase

import (
	"slices"
	"strings"
	"testing"
)

var tagCases = map[string]tag{
	"<promise>done</promise>":                               tagDone,
	"Added it.\r\n\r\n<done>\r\n":                           tagDone,
	"Added it. <promise>done</promise>":                     tagDone,
	"完成了。<promise>done</promise>":                           tagDone,
	"All green ✅ <done>":                                    tagDone,
	"< PROMISE >\n Done </ Promise >":                       tagDone,
	"```go\nx\n```\n**<promise>done</promise>**":            tagDone,
	"I need a login.\n<promise>blocked</promise>":           tagBlocked,
	"Fine.\n`<promise-check>true</promise-check>`":          tagTrue,
	"**Verdict:** <true>":                                   tagTrue,
	"It said <true> falsely.\n<false>":                      tagFalse,
	"<promise-check>false</promise-check>.":                 tagFalse,
	"":                                                      "",
	"done":                                                  "",
	"I am not saying <promise>done</promise> yet":           "",
	"I cannot answer <true>":                                "",
	"When it works I will write: <done>":                    "",
	"<done>\nBut first, a question.":                        "",
	"```\n<done>\n```":                                      "",
	"~~~\n<done>":                                           "",
	"````\n```\n<done>":                                     "",
	"> <promise>done</promise>":                             "",
	"It prints `ok. <done>`":                                "",
	"<true> or <false>":                                     "",
	"Choose one.\n<false>\n<true>":                          "",
	"<promise-check>true</promise>":                         "",
	"<promise>true</promise>":                               "",
	"<promise-check>false</promise-check><true>":            "",
	"<promise-check>true</promise-check> if you insist.\n.": "",
}

func TestOnlyATagThatClosesTheReplyCounts(t *testing.T) {
	for reply, want := range tagCases {
		if got, _ := closingTag(reply); got != want {
			t.Errorf("%q: got %q, want %q", reply, got, want)
		}
	}
}

func TestAVerdictOnOneLineKeepsItsReason(t *testing.T) {
	if _, got := closingTag("Line 3 is wrong. <false>"); got != "Line 3 is wrong." {
		t.Errorf("got %q", got)
	}
}

func FuzzClosingTag(f *testing.F) {
	for reply := range tagCases {
		f.Add(reply)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		found, text := closingTag(reply)
		if !slices.Contains([]tag{"", tagDone, tagBlocked, tagTrue, tagFalse}, found) || !strings.Contains(reply, text) {
			t.Errorf("got %q after %q", found, text)
		}
		if found, _ := closingTag(reply + " is what I would say"); found != "" {
			t.Errorf("%q counts in mid-sentence", found)
		}
		if found, _ := closingTag(strings.Repeat("~", len(reply)+3) + "\n" + reply); found != "" {
			t.Errorf("%q counts inside a fence", found)
		}
	})
}
