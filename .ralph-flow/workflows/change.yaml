description: Change ralphflow itself, test first, with the linters and the manual
needs_task: true
manual_step: [manual]

steps:
  - id: red
    desc: Show the missing behaviour with a test
    require: [{use: test}]
    do: |
      Read docs/architecture.md, then write a failing test for the task. A rule of
      the state machine is a story in engine/testdata; what a user sees is a script
      in test/cli/testdata. Name it for the behaviour. Do not implement the task.
    verify: [{use: test, expect: fail}]
    check: The new test asserts what the task asks for, and fails because that is missing.

  - id: green
    desc: Make it pass
    do: Implement the task in the package whose job it is. Export nothing that need not be.
    protect_tests: true
    protect: [.golangci.yml, .ci]
    verify:
      - use: test
      - just lint
    check: |
      The task is done for every input of its kind. The engine still has no I/O,
      and no command, flag, exit code, JSON field or stored format has been broken.
    max_fail_count: 5

  - id: manual
    desc: Bring the manual up to date
    do: Rewrite whatever this change makes untrue in README.md and docs/. They state the present, and keep no history.
    check: The manual agrees with the code that this run changed. An empty diff passes if it already did.
