steps:
  - id: a
    do: Work
    verify:
      - ! grep -r TODO src
      - !grep -r TODO src
      - "! grep -r TODO src"
