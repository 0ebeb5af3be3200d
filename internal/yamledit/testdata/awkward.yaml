# 一个尽量难改的工作流
---
description: 'It''s awkward'   # trailing
x-defaults: &defaults
    max_fail_count: 4
    on_fail: 计划
manual_phase: 计划.do, build.check
manual_step:
- build   # look first
- "ship"

steps:
# about the plan
-   id: 计划
    do: >
        把任务分成
        几个部分。

        # not a comment
    outputs: {kind: [bug, feature], files: list}
    on_pass:
    - {when: 'steps.计划.kind == "bug"', to: build}   # bugs skip ahead
    - to: both

# ── a banner, which belongs to no step ──

-   <<: *defaults
    id: "build"
    do: Fix it, as
        {{steps.计划.kind}} suggests.
    verify: [ "go vet ./...",
              {use: test, retries: 1} ]
    check: |+
        kept

    # model: strong

-   {id: lint, run: "make lint", on_pass: both}
-
    id: both
    parallel:
        # the server
        - id: api
          do: |-
            API
        - {id: docs, do: Docs}  # and its manual
    check:
-   id: ship
    for_each: steps.计划.files
    do: !!str Ship {{item}}
    <<: *defaults
