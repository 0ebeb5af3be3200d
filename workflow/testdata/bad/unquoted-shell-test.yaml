steps:
  - id: a
    do: Work
    verify: [ -f out ] && echo found
