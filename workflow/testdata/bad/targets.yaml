manual_phase: build.do, build.verify, tset.check
manual_step: [deploy]
steps:
  - {id: build, do: Work, on_pass: tests, on_fail: done}
  - {id: test, do: Work, on_pass: Done, on_fail: nowhere}
