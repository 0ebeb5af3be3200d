steps:
  - id: a
    do: Work
    input: *notes
