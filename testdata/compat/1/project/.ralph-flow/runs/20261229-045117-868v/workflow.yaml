# Frozen when the run started. Editing this file changes nothing.
manual_step:
  - a
budget:
  attempts: 200
stall_after: 3
steps:
  - id: a
    run: touch gate.txt
    verify:
      - use: test
        expect: pass
        timeout: 30m
    on_pass: b
    on_fail: a
    max_fail_count: 3
    timeout: 1h
  - id: b
    do: Go on.
    check: It is done.
    on_pass: done
    on_fail: b
    max_fail_count: 3
    timeout: 1h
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
