steps:
  - id: a
    do: Work
    require: ""
    verify:
      - {run: make, use: test}
      - {expect: fails, retries: 11, timeout: -1s}
      - [make]
      -
