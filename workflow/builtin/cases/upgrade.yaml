cases:
  - name: every step passes at once
    path: [impact, compatibility, migration, regression]

  - name: a suite that is red to begin with stops the run before any work
    verdicts: {impact: require_fails}
    path: [impact]
    end: blocked

  - name: a migration that breaks the tests five times pauses the run
    verdicts:
      migration: {is: verify_fails, times: 5}
    end: max_failures
    at: migration
