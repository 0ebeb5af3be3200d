steps:
  - id: a
    do: "Work
    check: It works
