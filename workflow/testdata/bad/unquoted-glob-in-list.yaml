steps:
  - id: a
    do: Work
    protect: ["*.md", api/**, **/x]
