adversarial_check: {timeout: 5m, timeout_ms: 10m, model: [a, b]}
steps:
  - {id: both, do: Work, check: Good, check_voting: [Safe]}
  - {id: none, do: Work, check_voting: []}
  - {id: many, do: Work, check_voting: [a, b, c, d, e, f]}
  - id: wrong
    do: Work
    check_voting:
      - true
      - {model: cheap}
      - {check: Safe, agent: auto, timeout_ms: -1}
