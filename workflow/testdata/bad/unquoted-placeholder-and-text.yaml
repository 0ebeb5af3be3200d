description: A mistake far below the start of its block
steps:
  - id: a
    desc: Write
    do: Work
    output: {{artifacts_dir}}/notes.md
    check: It is there
