cases:
  - name: each confirmed finding is fixed and checked by itself
    outputs:
      analyse: {findings: [injection, traversal]}
    verdicts:
      fix(traversal): check_fails
    path: [scan, analyse, fix, fix(injection), fix(traversal), fix(traversal), cover, report]

  - name: with no findings there is only a report to write
    outputs:
      analyse: {findings: []}
    path: [scan, analyse, report]

  - name: a finding that cannot be fixed is never reported as fixed
    outputs:
      analyse: {findings: [injection]}
    verdicts:
      fix: {is: check_fails, times: 3}
    end: max_failures
    at: fix(injection)
