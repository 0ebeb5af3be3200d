steps:
  - id: a
    do: Work
    protect: *.go
