description: Reproduce a bug, then remove its cause
needs_task: true

steps:
  - id: reproduce
    desc: Show the bug in a failing test
    agent: tester
    # A suite that is green to begin with makes the failure a new one.
    require:
      - use: test
    do: |
      Write the smallest test that shows the bug, where and how this project
      writes its tests. Assert the right behaviour, and see the test fail in the
      way that the task describes. Do not fix the bug. If you cannot reproduce
      it, say what you tried, and that you are blocked.
    output: a new test that fails because of the bug
    verify:
      - {use: test, expect: fail}
    check: |
      The diff adds a test that asserts the right behaviour and fails because of
      the bug that the task describes, not because it does not compile or is
      mistaken. No product code changed, and no earlier test was weakened.

  - id: fix
    desc: Remove the cause
    agent: implementer
    do: |
      Find why the test fails and remove that cause, not only this symptom. Look
      for the same mistake nearby. Leave the tests as they are; if one of them
      is wrong, say that you are blocked.
    output: a fix that passes the tests
    protect_tests: true
    verify:
      - use: test
    check: |
      The diff removes the cause of the bug for any input that would meet it,
      with no special case for the test and no error swallowed. It changes
      nothing unrelated.
    max_fail_count: 5
