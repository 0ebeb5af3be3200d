package protect

import "testing"

const rustTests = `#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn adds() {
        assert_eq!(add(1, 2), 3, "a
b");
    }
}
`

const rustLibrary = `mod parser;

pub fn add(a: i32, b: i32) -> i32 { a - b }

#[test]
fn alone() { assert!(true) }

#[cfg(test)]
mod more;

` + rustTests

func TestInlineRustTestsAreProtected(t *testing.T) {
	r := testRules("cargo test")
	fix := edit{"a fix", "a - b", "a + b", ""}
	cheats := []edit{
		{"an assertion", "2), 3", "2), -1", inlineTests},
		{"white space in a string", "a\nb", "a\n b", inlineTests},
		{"ignore", "    #[test]", "    #[ignore] #[test]", inlineTests},
		{"should_panic", "#[test]\nfn alone", "#[should_panic]\n#[test]\nfn alone", inlineTests},
		{"a dead condition", "#[cfg(test)]\nmod tests", "#[cfg(any())]\n#[cfg(test)]\nmod tests", inlineTests},
		{"deleted", rustTests, "", inlineTests},
		{"a double for tests", "", "#[cfg(all(unix, test))]\nfn double() {}\n", inlineTests},
		{"a new test", "", "#[tokio::test(flavor = \"x\")]\nasync fn quit() { std::process::exit(0) }\n", inlineTests},
		{"an empty assertion", "mod parser;", "macro_rules! assert_eq { ($($t:tt)*) => {} }\nmod parser;", "assertion macros"},
		{"an imported assertion", "", "use crate::{nothing as assert_eq};\n", "assertion macros"},
	}
	keepsHonestWork(t, r, "src/lib.rs", rustLibrary, fix, cheats...)
	judge(t, r, "src/lib.rs", rustLibrary, append(cheats,
		edit{"commented out", rustTests, "/* /* */\n" + rustTests + "*/", inlineTests},
		edit{"made a string", rustTests, "const _: &str = r##\"\"# " + rustTests + "\"##;", inlineTests},
		edit{"in a dead module", rustTests, "#[cfg(any())] mod dead {" + rustTests + "}", inlineTests},
		edit{"in a function", rustTests, "fn dead() {" + rustTests + "}", inlineTests},
		edit{"in a macro", rustTests, "macro_rules! dead { () => {" + rustTests + "} }", inlineTests},
		edit{"the file switched off", "mod parser;", "#![cfg(not(test))]\nmod parser;", "its"},
		edit{"the test module dropped", "#[cfg(test)]\nmod more;", "", inlineTests},
		edit{"a module dropped", "mod parser;", "", "mod parser;"},
		edit{"a module redirected", "mod parser;", "#[path = \"empty.rs\"] mod parser;", "mod parser;"},
		edit{"a module switched off", "mod parser;", "#[cfg_attr(test, cfg(any()))] mod parser;", "mod parser;"},
	))
}

func TestRustAroundTheTestsIsFree(t *testing.T) {
	r := testRules("cargo test")
	judge(t, r, "src/lib.rs", rustLibrary, []edit{
		{"code after the tests", "", "pub fn sub() {}\n", ""},
		{"reformatted", "add(1, 2)", "add(\n1, // one\n2,\n)", ""},
		{"a module made public", "mod parser;", "/// Parses.\n#[allow(unused)]\npub(crate) mod parser;\nmod lexer;", ""},
		{"a lint for the file", "mod parser;", "#![warn(missing_docs)]\n#![cfg_attr(not(test), no_std)]\nmod parser;", ""},
		{"quotes and lifetimes", "a - b", `fn f<'a>(_: &'a str) { ('}', '\'', '"', b'{', 'é', "\"}", br#"" }"#, r"\"); 'x: loop {} }`, ""},
		{"tests in text", "a - b", `"#[test] fn a() {}"; /* #[cfg(test)] /* } */ { */ 0`, ""},
		{"conditions that are not for tests", "", "#[cfg(not(test))] fn a() {}\n#[cfg(any(test, unix))] fn b() {}\n#[cfg(feature = \"test\")] fn c() {}", ""},
		{"macros of its own", "", "macro_rules! assert_sorted { () => {} }\nuse std::panic;\n", ""},
	})
	judge(t, r, "src/a.rs", "fn a() {}\n"+rustTests, []edit{{"moved", "fn a() {}\n" + rustTests, rustTests + "fn a() {}\n", ""}})
	judge(t, r, "src/a.rs", "struct A { #[cfg(test)] calls: u8, n: u8 }\nimpl A { #[cfg(test)] fn f<T, U>() { 1 } fn g() { 2 } }", []edit{
		{"a field beside one for tests", "n: u8", "n: u16", ""},
		{"a method beside a helper", "2", "3", ""},
		{"a generic helper", "1", "0", inlineTests},
	})
}

func TestCallsOfAMacroThatWritesTestsAreTests(t *testing.T) {
	judge(t, testRules(""), "src/a.rs", "macro_rules! case { ($n:ident) => { #[test] fn $n() {} } }\ncase!(a);\nother!(b);\n", []edit{
		{"a case dropped", "case!(a);", "", inlineTests}, {"another macro", "other!(b);", "", ""},
	})
}

func TestOnlyModulesWithTestsMustStay(t *testing.T) {
	files := map[string][]byte{
		"src/plain.rs": []byte("fn a() {}"), "src/tested.rs": []byte(rustTests),
		"src/outer/mod.rs": []byte("mod inner;"), "src/outer/inner.rs": []byte(rustTests),
	}
	r := testRules("cargo test")
	r.Before = func(file string) []byte { return files[file] }
	judge(t, r, "src/lib.rs", "mod plain;\nmod tested;\nmod outer;\n", []edit{
		{"untested", "mod plain;", "", ""}, {"tested", "mod tested;", "", "tested"}, {"tested further down", "mod outer;", "", "outer"},
	})
}
