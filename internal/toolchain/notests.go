package toolchain

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ralphflow/ralphflow/internal/lazy"
)

// closingLines leaves room for what a runner, and npm or make around it, print
// after the verdict.
const closingLines = 40

func anyLine(patterns ...string) func() *regexp.Regexp {
	return lazy.Regexp(`(?m)^(?:` + strings.Join(patterns, "|") + `)`)
}

var (
	colour = lazy.Regexp(`\x1b\[[0-9;]*m|\r`)

	noneFound = anyLine(
		`no packages to test$`,                             // go
		`(?:=+ )?(?:no tests ran|\d+ warnings?) in [\d.]+`, // pytest
		`Ran 0 tests in `,                                  // unittest
		`No tests found(?:, exiting with code \d+)?$`,      // jest
		`No test files found, exiting with code \d+$`,      // vitest
		`Error: No test files found`, `  0 passing \(`,     // mocha
	)
	someRan = anyLine(
		`ok  \t`, `test result: ok\. [1-9]`, // go, cargo
		`(?:=+ )?\d+ (?:passed|skipped|xfailed)\b`, `Ran [1-9]\d* tests? in `, // pytest, unittest
		` *Tests:? +\d+ (?:passed|skipped)`, ` +[1-9]\d* (?:passing|pending)\b`, // jest, vitest, mocha
		`(?:#|ℹ) tests [1-9]`, // node
	)
	someFailed = anyLine(
		` *(?:--- )?FAIL(?:ED)?\b`, `test result: FAILED`, // go, pytest, unittest, jest, vitest, cargo
		`(?:=+ )?\d+ (?:failed|errors?)\b`, `Traceback \(`, `ImportError while `, // pytest, unittest
		` *(?:Tests|Test Suites|Test Files):? +\d+ failed`, ` +\d+ failing$`, // jest, vitest, mocha
		`not ok `, `(?:#|ℹ) fail [1-9]`, // node
	)
)

// FoundNoTests reports whether a test runner ended by saying that it found no
// tests. A failure anywhere outweighs that: a failing test can print anything.
func FoundNoTests(output string) bool {
	output = strings.TrimRight(colour().ReplaceAllString(output, ""), "\n")
	lines := strings.Split(output, "\n")
	for _, line := range slices.Backward(lines[max(len(lines)-closingLines, 0):]) {
		if someRan().MatchString(line) {
			return false
		}
		if noneFound().MatchString(line) {
			return !someFailed().MatchString(output)
		}
	}
	return false
}
