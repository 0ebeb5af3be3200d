steps:
  - id: a
    run: "grep '\d' notes"
