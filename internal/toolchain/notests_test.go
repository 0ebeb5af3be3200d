package toolchain

import (
	"strings"
	"testing"
)

const unittestRule = "----------------------------------------------------------------------\n"

func TestRunnersThatFoundNoTestsAreRecognised(t *testing.T) {
	for name, output := range map[string]string{
		"go":                  "go: warning: \"./...\" matched no packages\nno packages to test\n",
		"pytest":              "collected 0 items\n\n============ no tests ran in 0.01s =============\n",
		"pytest quiet":        "\nno tests ran in 0.00s\n",
		"pytest in colour":    "\n\x1b[33m\x1b[33mno tests ran\x1b[0m\x1b[33m in 0.01s\x1b[0m\x1b[0m\r\n",
		"pytest with warning": "    warnings.warn(\"x\")\n\n1 warning in 0.01s\n",
		"pytest under make":   "pytest -q\n\nno tests ran in 0.00s\nmake: *** [Makefile:2: test] Error 5\n",
		"unittest 3.11":       unittestRule + "Ran 0 tests in 0.000s\n\nOK\n",
		"unittest 3.12":       unittestRule + "Ran 0 tests in 0.000s\n\nNO TESTS RAN\n",
		"jest":                "No tests found, exiting with code 1\nRun with `--passWithNoTests` to exit with code 0\nIn /app\n  2 files checked.\nPattern:  - 0 matches\n",
		"vitest":              " RUN  v3.2.7 /app\n\nNo test files found, exiting with code 1\n\ninclude: **/*.{test,spec}.?(c|m)[jt]s?(x)\n",
		"mocha":               "Error: No test files found: \"test\"\n",
		"mocha, empty file":   "\n\n  0 passing (2ms)\n\n",
	} {
		if !FoundNoTests(output) {
			t.Errorf("%s: not recognised:\n%s", name, output)
		}
	}
}

func TestFailuresAndPassesAreNotTakenForNoTests(t *testing.T) {
	for name, output := range map[string]string{
		"no output":               "",
		"go test prints it":       "no packages to test\n--- FAIL: TestCLI (0.00s)\nFAIL\nFAIL\tx\t0.002s\nFAIL\n",
		"go test passes after it": "no tests ran in 0.00s\nok  \tx\t0.002s\n",
		"pytest test prints it":   "---- Captured stdout call ----\nno tests ran in 0.01s\n==== 1 failed in 0.02s ====\n",
		"pytest collection error": "collected 0 items / 1 error\nERROR test_a.py\n!!! Interrupted: 1 error during collection !!!\n1 error in 0.33s\n",
		"pytest passes and warns": "1 passed, 1 warning in 0.01s\n",
		"unittest import error":   "ModuleNotFoundError: No module named 'nope'\n" + unittestRule + "Ran 1 test in 0.001s\n\nFAILED (errors=1)\n",
		"unittest setUpClass":     "ERROR: setUpClass (test_a.T)\n" + unittestRule + "Ran 0 tests in 0.001s\n\nFAILED (errors=1)\n",
		"jest suite cannot load":  "Test Suites: 1 failed, 1 total\nTests:       0 total\nRan all test suites.\n",
		"vitest cannot load":      " Test Files  1 failed (1)\n      Tests  no tests\n",
		"mocha all failing":       "  0 passing (4ms)\n  1 failing\n\n  1) adds:\n",
		"an earlier runner fails": "FAIL\tx [build failed]\nno tests ran in 0.00s\n",
		"quoted in a message":     "AssertionError: expected 'No tests found'\n",
		"long before the end":     "no tests ran in 0.00s\n" + strings.Repeat("compiling\n", 100),
	} {
		if FoundNoTests(output) {
			t.Errorf("%s: taken for no tests:\n%s", name, output)
		}
	}
}
