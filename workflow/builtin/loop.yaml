description: Work on the task, in a fresh context each round, until it is verified
needs_task: true

steps:
  - id: loop
    desc: Work until the task is verified
    reset: true
    do: |
      Complete the task. Earlier rounds may have done part of it: look at the
      files as they are now, and at {{artifacts_dir}}/notes.md if it exists.
      Before you finish, add a few lines to that file for the next round: what
      is done, what you tried that did not work, and what is left.
    output: the finished task
    verify:
      - use: test
    check: |
      Every part of the task is done and works when it is run. Nothing is
      stubbed or hard-coded, and no test was weakened, skipped or removed to get
      there. The notes are the worker's own claims and prove nothing.
    max_fail_count: 20
