steps:
  - {id: test, run: "false", max_fail_count: 1}
