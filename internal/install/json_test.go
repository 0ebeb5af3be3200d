package install

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// randomJSONC is an object in which any of the places that settings go may be, among any comments.
func randomJSONC(r *rand.Rand, depth int) string {
	gap := func() string {
		gaps := []string{"", "", " ", "\n", "\n  ", "\n\n\t", " \r\n  ", " /* c */", " // c \n  ", "/* c\n */ ", "\n  // c\n"}
		return gaps[r.IntN(len(gaps))]
	}
	join := func(open string, entries []string, end string) string {
		for i := range entries {
			if entries[i] = gap() + entries[i]; r.IntN(8) == 0 {
				entries[i] += gap()
			}
		}
		if len(entries) > 0 && r.IntN(3) == 0 {
			entries = append(entries, "")
		}
		return open + strings.Join(entries, ",") + gap() + end
	}
	var members []string
	for range r.IntN(4) {
		switch r.IntN(3) {
		case 0:
			members = append(members, `"x": 1.10`)
		case 1:
			members = append(members, `"list":`+gap()+join("[", []string{`"a"`, "{}"}[:r.IntN(3)], "]"))
		case depth:
			members = append(members, `"inner":`+gap()+randomJSONC(r, 0))
		}
	}
	return join("{", members, "}")
}

func TestSettingsComeAndGoInAnyJSONC(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		text := randomJSONC(r, 2)
		f := &file{name: "f", path: "f", text: text, exists: true, eol: "\n"}
		j := &job{record: &record{Blank: map[string]string{}}}
		edit := func(remove bool) {
			j.Remove = remove
			if err := j.editSettings(f, member("inner", "k", []int{1}), element("list", "e"), element("inner list", "e"), member("", "top", 1)); err != nil {
				t.Fatalf("%q: %v", text, err)
			}
		}
		edit(false)
		installed := f.text
		var got struct {
			Top   int
			List  []any
			Inner struct{ K, List []any }
		}
		d, err := j.parse(f, installed)
		if err != nil || !d.root.decode(&got) || got.Top != 1 || len(got.Inner.K) != 1 ||
			!strings.HasSuffix(fmt.Sprint(got.List), "e]") || !strings.HasSuffix(fmt.Sprint(got.Inner.List), "e]") {
			t.Fatalf("%q became %q: %v", text, installed, err)
		}
		if edit(false); f.text != installed {
			t.Fatalf("%q became %q the second time", installed, f.text)
		}
		if edit(true); f.text != text {
			t.Fatalf("%q became\n%q, by way of\n%q", text, f.text, installed)
		}
	}
}

func TestRemovingAnyEntryKeepsTheRestAndEveryComment(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		text := randomJSONC(r, 0)
		j := &job{record: &record{}}
		d, _ := j.parse(&file{}, text)
		n := len(d.root.entries())
		if n == 0 {
			continue
		}
		i := r.IntN(n)
		gone := d.root.at(i).Clone()
		gone.AfterExtra = nil
		d.root.delete(i)
		after, err := j.parse(&file{}, d.root.String())
		if err != nil || len(after.root.entries()) != n-1 || strings.Count(d.root.String()+gone.String(), "c") != strings.Count(text, "c") {
			t.Fatalf("%q less entry %d is %q: %v", text, i, d.root.String(), err)
		}
	}
}
