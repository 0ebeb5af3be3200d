# Try it: ralphflow start example "your task"
description: Plan a change, wait for approval, then build it
needs_task: true
manual_step: [plan]

steps:
  - id: plan
    desc: Plan the change
    do: Read the code, and write a short plan to {{artifacts_dir}}/plan.md. Change no code.
    verify: test -s "$RALPHFLOW_ARTIFACTS/plan.md"
    check: The plan covers the whole task and names the files that will change.

  - id: build
    desc: Build what was planned
    do: Carry out {{artifacts_dir}}/plan.md, with tests.
    verify:
      - use: test
    check: The code does what the task asks, and new tests cover it.
