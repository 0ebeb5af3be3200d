vars: {style: strict}
steps:
  - id: triage
    do: Use {{steps.triage.knd}} and {{steps.build.outputs.tag}}.
    outputs: {kind: [bug, feature], files: list, count: int, a-b: string}
    on_pass:
      - {when: 'steps.triage.kind == "bgu"', to: port}
      - {when: 'steps.triage.kind in ["bug", "docs"]', to: api}
      - {when: 'steps.nope.kind == "bug"', to: prot}
      - {when: steps.triage.kind, to: done}
      - {when: 'now() > now()', to: done}
      - {when: 'vars.style =='}
    on_fail: [triage, {when: fail_count > 1, to: done}, triage]
  - {id: port, for_each: steps.triage.kind, do: x, race: 1, outputs: {a: string}}
  - {id: glob, for_each: src/*.go, do: x, max_parallel: 100}
  - {id: none, for_each: [], do: x}
  - {id: outside, for_each: {checklist: ../tasks.md, prd: prd.json}, do: x}
  - {id: lone, do: x, max_parallel: 2}
  - id: both
    do: x
    model: cheap
    parallel: [{id: api, do: x, on_pass: done}, {id: port, do: x}]
  - {id: empty, parallel: []}
  - {id: slips, do: x, on_pass: [{when: 'task = "x"', to: done}, {when: '{{task}} == "x"', to: done}, done]}
