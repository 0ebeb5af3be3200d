# Frozen when the run started. Editing this file changes nothing.
budget:
  attempts: 200
  attempts_per_item: 10
stall_after: 3
steps:
  - id: greet
    do: Write the greeting.
    verify:
      - use: test
        expect: pass
        timeout: 30m
    check: It is spelt right.
    on_pass: each
    on_fail: greet
    max_fail_count: 3
    agent: implementer
    timeout: 1h
  - id: each
    run: touch $RALPHFLOW_ITEM.txt
    for_each:
      - a
      - b
    max_parallel: 2
    verify:
      - run: test -e $RALPHFLOW_ITEM.txt
        expect: pass
        timeout: 30m
    on_pass: done
    on_fail: each
    max_fail_count: 3
    timeout: 1h
x-agents:
  implementer:
    description: Builds features, fixes bugs and refactors code
    keywords:
      - implement
      - feature
      - bug
      - refactor
      - make the test pass
      - 实现
      - 功能
      - 重构
    instructions: |-
      You make the smallest change that does the whole job.

      - Find how the project already does such things, and reuse that before you add anything.
      - For a bug, reproduce it first. Fix its cause, and look for the same mistake nearby.
      - Handle bad input and failures where they arise. Leave no stub, dead code or unrelated edit.
      - Run the tests and the linter before you finish, and update any docs that your change makes untrue.
x-settings:
  model: worker
  routes:
    worker:
      provider: openai
      model: worker
  commands:
    test: test -s greeting.txt
  tests:
    - '**/*_test.go'
    - '**/tests/**/*.rs'
    - '**/tests.rs'
    - '**/*_{test,tests}.rs'
    - '**/*{.test,.spec,_test,-test}.{js,jsx,cjs,mjs,ts,tsx,cts,mts}'
    - '**/{test,test-*}.{js,jsx,cjs,mjs,ts,tsx,cts,mts}'
    - '**/{test,tests,__tests__}/**/*.{js,jsx,cjs,mjs,ts,tsx,cts,mts}'
    - '**/test_*.py'
    - '**/*_test.py'
    - '**/{test,tests,conftest}.py'
    - '**/{test,tests}/**/*.py'
  budget:
    attempts: 200
    attempts_per_item: 10
