description: A key that is one space short
steps:
  - id: a
    do: Work
  - id: b
   do: Work
