steps:
  - id: a
    do：写设计
    check: Good
