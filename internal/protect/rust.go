package protect

import (
	"path"
	"slices"
	"strings"
)

const inlineTests = "its #[cfg(test)] code"

var (
	// These match an attribute's tokens, joined by spaces.
	testAttribute = lazyRegexp(`^cfg \( (?:test \)|all \( (?:(?:[^()]|\([^()]*\))* , )?test [,)])|^(?:: : )?(?:\w+ : : )*(?:test|\w+_test|rstest|test_case|quickcheck|proptest)(?: \(|$)`)
	gateAttribute = lazyRegexp(`^(?:r # )?(?:cfg_attr .* )?(?:cfg \(|path =|no_main|no_implicit_prelude)`)
	assertMacros  = []string{"assert", "assert_eq", "assert_ne", "debug_assert", "debug_assert_eq", "debug_assert_ne"}
)

// rustFile collects the test code of one file. Each part's key holds its scope:
// the modules, blocks and conditions around it, which decide whether it runs.
type rustFile struct {
	tokens     []token
	tests      parts
	modules    map[string]string // key → the name in a `mod x;`, with the inline modules around it
	testMacros map[string]bool   // those that write tests, so their calls are test cases
}

func readRust(text string) (*rustFile, error) {
	tokens, err := lexRust(text)
	f := &rustFile{tokens, parts{}, map[string]string{}, map[string]bool{}}
	f.readItems(0, len(tokens), "", "")
	return f, err
}

// rustReader also protects the `mod x;` lines that pulled tests in.
func (r Rules) rustReader(file, before string) reader {
	if r.isTestModule(file) {
		return readRustWhole
	}
	tested := map[string]bool{}
	old, _ := readRust(before) // the reader reports a broken file
	for key, name := range old.modules {
		tested[name] = tested[name] || r.moduleHasTests(file, name, map[string]bool{}) || strings.Contains(key, "path =")
	}
	return func(text string) (parts, error) {
		f, err := readRust(text)
		for key, name := range f.modules {
			// A tested module may gain a twin, but must stay as it was declared.
			if !tested[name] || old.modules[key] == "" {
				delete(f.tests, key)
			}
		}
		return f.tests, err
	}
}

// moduleHasTests errs towards yes when it cannot find the module's file.
func (r Rules) moduleHasTests(parent, name string, seen map[string]bool) bool {
	if r.Before == nil {
		return true
	}
	dirs := []string{strings.TrimSuffix(parent, ".rs"), path.Dir(parent)}
	for _, file := range []string{path.Join(dirs[0], name+".rs"), path.Join(dirs[0], name, "mod.rs"), path.Join(dirs[1], name+".rs"), path.Join(dirs[1], name, "mod.rs")} {
		text := r.Before(file)
		if text == nil || seen[file] {
			continue
		}
		seen[file] = true
		f, _ := readRust(withoutBOM(text))
		for _, child := range f.modules {
			if r.moduleHasTests(file, child, seen) {
				return true
			}
		}
		return len(f.tests) > len(f.modules)
	}
	return true
}

func (f *rustFile) readItems(from, to int, scope, folder string) {
	for i := from; i < to; {
		start, isTest, gates := i, false, ""
		for open := f.attributeAt(i); open > 0; open = f.attributeAt(i) {
			attribute, isInner := f.join(open+1, f.tokens[open].next-1), open == i+2
			i = f.tokens[open].next
			switch {
			case isInner && testAttribute().MatchString(attribute):
				f.add(scope, from, to)
				return
			case testAttribute().MatchString(attribute):
				isTest = true
			case gateAttribute().MatchString(attribute) && isInner:
				scope = bounded(scope + attribute)
			case gateAttribute().MatchString(attribute):
				gates = bounded(gates + attribute)
			}
			if isInner {
				start = i
			}
		}
		if f.word(i) == "pub" {
			if i++; f.word(i) == "(" {
				i = f.tokens[i].next
			}
		}
		end := f.itemEnd(i, to)
		switch name := f.word(i + 1); {
		case isTest || f.isTestMacro(i, end):
			f.add(scope+"|"+f.heading(i, end), start, end).movable = scope == ""
		case f.shadowsAssertion(i, end):
			f.add(scope+"|"+f.heading(i, end), start, end).what = "its assertion macros"
		case f.word(i) == "mod" && i+3 == end && f.word(i+2) == ";":
			key := scope + gates + "|declares " + name
			f.modules[key] = path.Join(folder, name)
			f.tests.add(key, "its `mod "+name+";`", span{f.tokens[start].start, f.tokens[end-1].end}, name)
		case f.word(i) == "mod" && f.word(i+2) == "{" && f.tokens[i+2].next == end:
			f.readItems(i+3, f.tokens[i+2].next-1, bounded(scope+gates+"mod "+name+" "), path.Join(folder, name))
		default:
			for ; i < end; i = f.tokens[i].next {
				if f.tokens[i].next > i+1 {
					f.readItems(i+1, f.tokens[i].next-1, bounded(scope+gates+"{"), folder)
				}
			}
		}
		i = end
	}
}

func (f *rustFile) add(key string, from, to int) *part {
	return f.tests.add(key, inlineTests, span{f.tokens[from].start, f.tokens[to-1].end}, f.join(from, to))
}

// attributeAt returns the index of an attribute's bracket, or 0.
func (f *rustFile) attributeAt(i int) int {
	switch {
	case f.word(i) != "#":
	case f.word(i+1) == "[":
		return i + 1
	case f.word(i+1) == "!" && f.word(i+2) == "[":
		return i + 2
	}
	return 0
}

// itemEnd also serves for statements, fields and match arms, which can carry
// attributes too. Only they end at a comma: an item's may be between generics.
func (f *rustFile) itemEnd(i, to int) int {
	isItem := isOneOf(f.word(i), "fn", "async", "unsafe", "extern", "impl", "struct", "enum", "union", "trait", "type", "const", "static", "let", "use")
	hasValue := isOneOf(f.word(i), "static", "let", "use") || f.word(i) == "const" && f.word(i+2) == ":"
	for ; i < to; i = f.tokens[i].next {
		if word := f.word(i); word == ";" || word == "," && !isItem || word == "{" && !hasValue {
			return f.tokens[i].next
		}
	}
	return to
}

// heading is what names an item: its words up to the first bracket or value.
func (f *rustFile) heading(from, to int) string {
	end := from
	for end < to && !isOneOf(f.word(end), "(", "[", "{", "=") {
		end++
	}
	return f.join(from, end)
}

// isTestMacro reports whether an item is a macro, or a call of one, that holds
// or writes tests. Wrapping tests in a macro therefore changes them.
func (f *rustFile) isTestMacro(from, to int) bool {
	if f.word(from+1) != "!" {
		return false
	}
	holdsTests := f.testMacros[f.word(from)]
	for i := from; i < to && !holdsTests; i++ {
		if open := f.attributeAt(i); open > 0 {
			i = f.tokens[open].next - 1
			attribute := f.join(open+1, i)
			holdsTests = !strings.HasPrefix(attribute, "cfg ") && testAttribute().MatchString(attribute)
		}
	}
	if holdsTests && f.word(from) == "macro_rules" {
		f.testMacros[f.word(from+2)] = true
	}
	return holdsTests
}

func (f *rustFile) shadowsAssertion(from, to int) bool {
	if f.word(from) == "macro_rules" {
		name := strings.TrimPrefix(f.heading(min(from+2, to), to), "r # ")
		return slices.Contains(assertMacros, name) || isOneOf(name, "panic", "matches", "unreachable")
	}
	return f.word(from) == "use" && slices.ContainsFunc(f.tokens[from:to], func(t token) bool {
		isLast := isOneOf(f.word(t.next), ";", ",", "}")
		return isLast && (slices.Contains(assertMacros, t.text) || isOneOf(t.text, "test", "panic") && f.word(t.next-2) == "as")
	})
}

func (f *rustFile) word(i int) string {
	if i >= len(f.tokens) {
		return ""
	}
	return f.tokens[i].text
}

// join leaves out trailing commas, which rustfmt adds when it breaks a line.
func (f *rustFile) join(from, to int) string {
	var words []string
	for i := from; i < to; i++ {
		if f.word(i) != "," || !isOneOf(f.word(i+1), ")", "]", "}") {
			words = append(words, f.word(i))
		}
	}
	return strings.Join(words, " ")
}
