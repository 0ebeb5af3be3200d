steps:
  id: a
  do: Work
