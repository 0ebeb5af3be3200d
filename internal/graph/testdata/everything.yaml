description: Everything
manual_step: [plan]
manual_phase: ship.do
steps:
  - id: triage
    desc: Classify the report
    do: Classify
    outputs: {kind: [bug, feature, noise], files: list}
    on_pass:
      - {when: 'steps.triage.kind == "bug"', to: port}
      - {when: 'steps.triage.kind == "noise"', to: done}
      - {to: plan}
  - id: plan
    desc: 制定计划，列出需要修改的所有文件，并且说明每一个文件为什么需要修改以及如何验证修改
    do: Plan
    check: ok
  - id: port
    for_each: steps.triage.files
    max_parallel: 4
    do: Port {{item}}.
    verify: [{use: test}]
    on_fail: [{when: fail_count > 1, to: plan}, {to: port}]
  - id: both
    parallel: [{id: api, do: Write the API, check: x}, {id: 文档, desc: 更新中文文档, do: x}, {id: lint, run: golangci-lint run}]
    verify: [{use: test}]
    on_fail: triage
  - id: hard
    desc: '<script>"x" & `y` direction TB %%{init}%% www.a.com *b* _c_ #35; fa:fa-user'
    do: Fix the flaky test.
    race: 3
    check: x
    on_fail: plan
  - {id: sub, workflow: tdd, on_fail: both}
  - {id: ship, run: gofmt -w .}
