package protect

import "testing"

func TestAModuleThatOnlyTestsUseIsProtectedWhole(t *testing.T) {
	const helper = "pub fn check(n: u8) { assert_eq!(n, 2); }\n"
	r := testRules("cargo test")
	r.Before = func(file string) []byte {
		return map[string][]byte{"src/lib.rs": []byte("pub mod real;\n#[cfg(test)]\npub(crate) mod support;\n")}[file]
	}
	for _, file := range []string{"src/support.rs", "src/support/mod.rs", "src/support/deep.rs"} {
		judge(t, r, file, helper, []edit{
			{"a weaker check", "assert_eq!(n, 2);", "", "only tests use"},
			{"a comment", "", "// Shared by the tests.\n", ""},
		})
	}
	judge(t, r, "src/real.rs", helper, []edit{{"product code", "assert_eq!(n, 2);", "", ""}})
}
