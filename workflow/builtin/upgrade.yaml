description: Upgrade a dependency or language version, keeping today's behaviour
needs_task: true

steps:
  - id: impact
    desc: Find what the upgrade touches
    require:
      - use: test
    do: |
      Write {{artifacts_dir}}/impact.md: the present and the wanted version,
      what changes between them and how you know, each place in this project
      that is affected, and how to go back. Say what you could not find out.
      Upgrade nothing yet. If the project has the wanted version already, say
      that you are blocked.
    output: "{{artifacts_dir}}/impact.md"
    protect_tests: true
    verify:
      - test -s "$RALPHFLOW_ARTIFACTS/impact.md"
    check: |
      impact.md has the right present version and misses no use of what is to be
      upgraded. The diff changes nothing but that file.

  - id: compatibility
    desc: Pin today's behaviour in tests
    agent: tester
    input: "{{artifacts_dir}}/impact.md"
    do: |
      Add tests for the affected behaviour that has none. The tests are frozen
      after this step and must pass on both versions, so rewrite any that use
      something the new version drops, asserting no less. If nothing is needed,
      say so. Upgrade nothing yet.
    output: tests that hold before and after the upgrade
    protect: [.ralph-flow/artifacts/*/impact.md]
    verify:
      - use: test
    check: |
      Each place in impact.md is covered by a test that should pass on both
      versions. No test asserts less than it did, and nothing is upgraded.

  - id: migration
    desc: Upgrade, and adapt the code
    agent: implementer
    input: "{{artifacts_dir}}/impact.md"
    do: |
      Upgrade with the project's package manager, so that its lock file follows,
      and adapt the code. Upgrade nothing else unless this needs it. Leave the
      tests as they are; if one cannot hold, say that you are blocked.
    output: the project on the new version
    protect: [.ralph-flow/artifacts/*/impact.md]
    protect_tests: true
    verify:
      - |
        grep -qv '^\.ralph-flow/' "$RALPHFLOW_CHANGED" # the project must change
      - use: test
    check: |
      The version that the task asks for is declared, locked and in use. The old
      one is not kept under another name, and no warning or error is silenced to
      get there.
    max_fail_count: 5

  - id: regression
    desc: Look for what the tests miss
    agent: reviewer
    input: "{{artifacts_dir}}/impact.md"
    do: |
      Try each affected place, and look for the old version in build files, CI
      and documentation. Mend what you find. Write {{artifacts_dir}}/upgrade.md:
      what changed, what you tried, and what is left to do on deployment.
    output: "{{artifacts_dir}}/upgrade.md"
    protect: [.ralph-flow/artifacts/*/impact.md]
    protect_tests: true
    verify:
      - test -s "$RALPHFLOW_ARTIFACTS/upgrade.md"
      - use: test
    check: |
      Each place in impact.md behaves as before, or upgrade.md says why not.
      Nothing in the project still asks for the old version.
