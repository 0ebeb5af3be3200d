description: Propose a specification, wait for approval, then build it part by part
needs_task: true
manual_step: [propose]

steps:
  - id: propose
    desc: Write the specification
    require:
      - use: test
    do: |
      Read the code that the task touches, and write {{artifacts_dir}}/spec.md:
      the goal, numbered requirements that a test could each confirm, what is
      out of scope, and the design in a few lines. Where the task leaves a
      choice open, make it and say so. Change no code.
    output: "{{artifacts_dir}}/spec.md"
    protect_tests: true
    verify:
      - test -s "$RALPHFLOW_ARTIFACTS/spec.md"
    check: |
      spec.md covers the whole task and adds nothing that it does not need. Each
      requirement can be observed, the design fits the code as it is, and the
      diff changes nothing but the specification.

  - id: tasks
    desc: Split it into parts
    input: "{{artifacts_dir}}/spec.md"
    do: |
      Split the specification into as few parts as can each be built in one
      sitting, in the order to build them. Each part is one sentence with the
      numbers of its requirements. It adds behaviour that a new test can show is
      missing until that part is built. Change no code.
    outputs: {parts: list}
    protect: [.ralph-flow/artifacts/*/spec.md]
    protect_tests: true
    verify:
      - |
        tr -d '[:space:]' <"$RALPHFLOW_OUTPUT" | grep -q '"parts":\["[^"]' # there must be a part
    check: |
      Each requirement of spec.md is in exactly one part. No part needs a later
      one, or is already met by an earlier one.

  - id: implement
    desc: Build each part, test first
    for_each: steps.tasks.parts
    workflow: tdd
    inputs:
      specification: "{{artifacts_dir}}/spec.md"
      scope: "Only this part is to be tested, built and judged now: {{item}}"
    protect: [.ralph-flow/artifacts/*/spec.md]
    max_fail_count: 1 # Its steps have had their tries.

  - id: verify
    desc: Hold the whole to the specification
    agent: reviewer
    input: "{{artifacts_dir}}/spec.md"
    do: |
      Try each requirement against the finished code. Mend what falls short, and
      update the documentation that the change has outdated. Write
      {{artifacts_dir}}/verification.md: for each requirement, where it is met
      and which test shows it.
    output: "{{artifacts_dir}}/verification.md"
    protect: [.ralph-flow/artifacts/*/spec.md]
    protect_tests: true
    verify:
      - test -s "$RALPHFLOW_ARTIFACTS/verification.md"
      - use: test
    check: |
      The code meets every requirement of spec.md when it is run, and each test
      that verification.md names exists and asserts its requirement.
