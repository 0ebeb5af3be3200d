vars: {mode: usual}
manual_step: [build]
manual_phase: docs.do
steps:
  - id: triage
    do: Sort it.
    check_voting: [{check: One.}, {check: Two.}]
    outputs: {kind: [port, list, build, both, none], files: list}
    on_pass:
      - {when: 'vars.mode == "hard"', to: hard}
      - {when: 'steps.triage.kind == "port"', to: port}
      - {when: 'steps.triage.kind == "list"', to: list}
      - {when: 'steps.triage.kind == "build"', to: build}
      - {when: 'steps.triage.kind == "both"', to: both}
      - {to: done}
  - {id: port, for_each: steps.triage.files, max_parallel: 2, do: Port it., verify: "false", check: Ported., on_pass: done}
  - {id: list, for_each: {checklist: tasks.md}, do: Do it., verify: "false", max_fail_count: 2, on_pass: done, on_fail: triage}
  - {id: build, workflow: child, on_pass: done}
  - id: both
    parallel: [{id: api, do: API., verify: "false"}, {id: docs, do: Docs.}]
    verify: "false"
    on_pass: done
  - {id: hard, race: 2, do: Try., verify: "false"}
