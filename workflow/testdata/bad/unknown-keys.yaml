descripton: Misspelt
max_fail_count: 5
budget: {tries: 3}
steps:
  - id: a
    do: Work
    on-fail: a
    manual: true
    vars: {a: b}
    colour: red
    verify:
      - {run: make, expects: fail}
      - echo result: ok
