vars:
  my-style: strict
  level: 1
  LEVEL: 2
  files: [a, b]
budget: 20
steps: [{id: a, do: Work}]
