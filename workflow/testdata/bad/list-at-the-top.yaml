- id: a
  do: Work
