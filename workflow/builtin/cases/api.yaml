cases:
  - name: every step passes at once
    path: [design, validation, logic, unit, integration]

  - name: a suite that is red to begin with stops the run before any work
    verdicts: {design: require_fails}
    path: [design]
    end: blocked

  - name: a step that fails is tried again, and those before it are not
    verdicts: {logic: verify_fails, integration: check_fails}
    path: [design, validation, logic, logic, unit, integration, integration]
