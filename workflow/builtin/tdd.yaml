description: Write a failing test, make it pass, then tidy up
needs_task: true

steps:
  - id: red
    desc: Write a failing test
    # A suite that is green to begin with makes the failure a new one.
    require:
      - use: test
    do: |
      Write tests for the behaviour that the task asks for, where and how this
      project writes its tests. Cover the main case and the edge cases that the
      task implies. Do not implement the behaviour: add no more than an empty
      stub, and only if the tests cannot be loaded without one. Run the tests
      and see the new ones fail because the behaviour is missing.
    output: new tests that fail
    verify:
      - {use: test, expect: fail}
    check: |
      The diff adds tests that assert the behaviour the task asks for, and that
      a correct implementation would pass. They fail because that behaviour is
      missing (a function that does not exist yet counts), not because of a
      mistake in the tests or damage to other code. The behaviour itself is not
      implemented, and no earlier test was weakened.

  - id: green
    desc: Make the test pass
    do: |
      Implement the task so that the whole test suite passes. Write the simplest
      code that is right for any input, not only the inputs in the tests. Leave
      the tests as they are; if one of them is wrong, say that you are blocked.
    output: an implementation that passes the tests
    protect_tests: true
    verify:
      - use: test
    check: |
      The code does what the task asks for any reasonable input, with no answers
      hard-coded for the tests. No test was changed, skipped or removed.
    max_fail_count: 5

  - id: refactor
    desc: Tidy up
    do: |
      Read the code written for this task as its reviewer would. Improve unclear
      names, remove repetition and dead code, and follow the project's
      conventions. Keep the behaviour, the tests and unrelated code as they are.
      If it is already clean, change nothing and say so.
    output: the same behaviour in clean code
    protect_tests: true
    verify:
      - use: test
    check: |
      The code written for the task is clear and still does what the task asks.
      The diff changes no behaviour, no test and nothing unrelated. An empty
      diff passes if the code needed no tidying.
