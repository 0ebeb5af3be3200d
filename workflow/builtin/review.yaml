description: Review code, fix what the review finds, and cover the fixes with tests

steps:
  - id: review
    desc: Find what is wrong
    require:
      - use: test
    do: |
      Review the code that the task names. With no task, review the uncommitted
      changes, or the latest commit if there are none. Look for wrong behaviour
      first, then unhandled errors and unsafe input, then needless complexity.
      Change no code. Write {{artifacts_dir}}/review.md: what you reviewed, then
      each finding with its file and line, why it matters and the fix, most
      serious first. If you find nothing, say so; do not invent findings.
    output: "{{artifacts_dir}}/review.md"
    protect_tests: true
    verify:
      - test -s "$RALPHFLOW_ARTIFACTS/review.md"
    check: |
      review.md says what was reviewed. Each finding points at real code and is
      true of it, no serious fault in that code is missed, and the diff changes
      nothing but the review.

  - id: refactor
    desc: Fix the findings
    input: "{{artifacts_dir}}/review.md"
    do: |
      Fix each finding of the review with the smallest change that removes its
      cause. Under each finding, note what you did, or why it is better left.
      Leave findings about the tests themselves to the next step.
    output: the fixes, and the review with a note under each finding
    protect_tests: true
    verify:
      - use: test
    check: |
      Each finding is fixed in the code or left for a sound reason, and those
      about tests are left for the next step. The diff changes no other behaviour.

  - id: test
    desc: Cover the fixes with tests
    input: "{{artifacts_dir}}/review.md"
    do: |
      For each fix that changed behaviour, add a test that would have failed
      before it, and fix the review's findings about tests. If there is nothing
      to do and the reviewed code is already tested, change nothing and say so.
    output: tests for the fixes
    verify:
      - use: test
    check: |
      Each fix that changed behaviour has a test that asserts the right result
      and would catch the fault coming back. The findings about tests are fixed,
      and no earlier test was weakened.
