steps:
  - id: a
    do: Work
    protect_tests: all
    protect:
      - ./
      - api/../../x
      - ~/notes
      - src\*.go
      - "!docs/**"
      - api/**, docs/**
      - "[a-"
      - {api: true}
