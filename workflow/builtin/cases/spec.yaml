cases:
  - name: nothing is built until the proposal is approved
    path: [propose]
    end: gate

  - name: a proposal is reworked, and then each part is built test first
    gates:
      propose: [reject, approve]
    outputs:
      tasks: {parts: [parser, printer]}
    path:
      - propose
      - propose
      - tasks
      - implement
      - implement(parser)
      - implement/red(parser)
      - implement/green(parser)
      - implement/refactor(parser)
      - implement(printer)
      - implement/red(printer)
      - implement/green(printer)
      - implement/refactor(printer)
      - verify

  - name: a part that cannot be made to pass pauses the run
    gates: {propose: approve}
    outputs:
      tasks: {parts: [parser, printer]}
    verdicts:
      implement/green(parser): {is: verify_fails, times: 5}
    end: max_failures
    at: implement(parser)
