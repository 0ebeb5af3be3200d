steps:
  - id: a
    do: {{task}}
    verify: {{vars.command}}
