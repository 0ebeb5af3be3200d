cases:
  - name: every step passes at once
    path: [red, green, refactor]

  - name: a suite that is red to begin with stops the run before any work
    verdicts: {red: require_fails}
    path: [red]
    end: blocked

  - name: each step is tried again until it passes
    verdicts:
      red: [verify_fails, pass]
      green: [verify_fails, check_fails, pass]
    path: [red, red, green, green, green, refactor]

  - name: five failures of green pause the run
    verdicts:
      green: {is: verify_fails, times: 5}
    path: [red, green, green, green, green, green]
    end: max_failures
    at: green
