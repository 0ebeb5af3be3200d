x-step: &shared {id: shared, do: Work, timeout: soon}
steps:
  - do: Work
  - {id: done, do: Work}
  - {id: two words, do: Work}
  - {id: a, do: Work}
  - {id: a, do: Work}
  - *shared
  - *shared
  - just text
