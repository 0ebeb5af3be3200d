manual_step: [a
steps:
  - id: a
    do: Work
