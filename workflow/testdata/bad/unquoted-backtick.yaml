steps:
  - id: a
    do: `make` must work
