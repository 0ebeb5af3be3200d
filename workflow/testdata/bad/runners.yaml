adversarial_check: {runner: host}
steps:
  - {id: a, run: make, runner: claude}
  - {id: b, do: Work, check_runner: codex}
  - {id: c, do: Work, runner: claude -p, check: Good, check_runner: host}
  - {id: d, workflow: child, runner: codex}
  - {id: e, do: Work, runner: host, check_voting: [{check: Good, check_runner: codex}]}
