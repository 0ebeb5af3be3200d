description: Build each open story of prd.json
steps:
  - id: build
    for_each: {prd: prd.json}
    do: |
      Build this story, and add a script under tests/ that fails without it.

      {{item}}
    verify: for test in tests/*.sh; do sh "$test" || exit; done
    check: Each acceptance criterion is met, and a new test covers it.
