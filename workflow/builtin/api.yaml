description: Design an API endpoint, build its validation and logic, and cover both
needs_task: true

steps:
  - id: design
    desc: Write the contract
    require:
      - use: test
    do: |
      Read how this project's endpoints are written, and put the contract of the
      new one in {{artifacts_dir}}/api.md: its address, who may call it, each
      input with its type and limits, the reply, and each error with its status.
      Give an example of a call. Change no code.
    output: "{{artifacts_dir}}/api.md"
    protect_tests: true
    verify:
      - test -s "$RALPHFLOW_ARTIFACTS/api.md"
    check: |
      A client could be written from api.md alone. It covers the whole task,
      follows the project's conventions and breaks no existing caller. The diff
      changes nothing but the contract.

  - id: validation
    desc: Refuse bad requests
    agent: implementer
    input: "{{artifacts_dir}}/api.md"
    do: |
      Add the endpoint with its types, its access check and the validation of
      each input. Leave the logic to the next step, and the tests as they are.
    output: an endpoint that refuses what the contract forbids
    protect: [.ralph-flow/artifacts/*/api.md]
    protect_tests: true
    verify:
      - |
        grep -qv '^\.ralph-flow/' "$RALPHFLOW_CHANGED" # the project must change
      - use: test
    check: |
      Each request that api.md forbids gets the error that it names, before
      anything is changed or stored. No request that it allows is refused as invalid.
      The logic is left to the next step.

  - id: logic
    desc: Answer good requests
    agent: implementer
    input: "{{artifacts_dir}}/api.md"
    do: |
      Implement what the endpoint does for a valid request, and for each way in
      which that can fail. Leave the tests as they are.
    output: an endpoint that keeps the contract
    protect: [.ralph-flow/artifacts/*/api.md]
    protect_tests: true
    verify:
      - |
        grep -qv '^\.ralph-flow/' "$RALPHFLOW_CHANGED" # the project must change
      - use: test
    check: |
      The endpoint does all that api.md says, with nothing stubbed. Input never
      becomes part of a query, path or command, and errors show no internals.

  - id: unit
    desc: Test the parts
    agent: tester
    input: "{{artifacts_dir}}/api.md"
    do: |
      Add unit tests for each validation rule, on both sides of its limit, and
      for each branch of the logic. Take the expected values from the contract.
      Where a test finds a fault, fix the code.
    output: unit tests that pass
    protect: [.ralph-flow/artifacts/*/api.md]
    verify:
      - |
        grep -qv '^\.ralph-flow/' "$RALPHFLOW_CHANGED" # the project must change
      - use: test
    check: |
      The new tests assert each rule and result of api.md, and would fail if it
      were broken. No earlier test was weakened.

  - id: integration
    desc: Test the whole
    agent: tester
    input: "{{artifacts_dir}}/api.md"
    do: |
      Add tests that call the endpoint as a client does, through the real
      routing: the contract's example and each of its errors. The project's test
      command must run them. Where a test finds a fault, fix the code.
    output: integration tests that pass
    protect: [.ralph-flow/artifacts/*/api.md]
    # `ralphflow verify` repeats a last step's commands in clones, which do not know what changed.
    verify:
      - use: test
    check: |
      The new tests go through the real routing, assert the status and the reply
      as api.md gives them, and are run by the test command. No earlier test was
      weakened.
