steps:
  - id: a
    do: Work
    id: b
    reset: maybe
