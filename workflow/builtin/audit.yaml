description: Audit for security vulnerabilities, fix those that are confirmed, and report

steps:
  - id: scan
    desc: List what may be vulnerable
    agent: security-auditor
    require:
      - use: test
    do: |
      Audit the code that the task names, or with no task the whole project. Use
      the scanners that it already has. Write {{artifacts_dir}}/scan.md: what you
      covered, where untrusted input enters, and each suspect with its file and
      line. Copy no secret into it. Change no code, and attack no live system.
    output: "{{artifacts_dir}}/scan.md"
    protect_tests: true
    verify:
      - test -s "$RALPHFLOW_ARTIFACTS/scan.md"
    check: |
      scan.md says what was covered and misses no entry point there. Each suspect
      points at real code. The diff changes nothing but that file.

  - id: analyse
    desc: Confirm or dismiss each suspect
    agent: security-auditor
    input: "{{artifacts_dir}}/scan.md"
    do: |
      For each suspect, write in {{artifacts_dir}}/analysis.md how an attacker
      reaches it and what they gain, or what stops them. Give as findings those
      that a change of code can fix, worst first, each as its file and one
      sentence. There may be none; do not invent any. Change no code.
    output: "{{artifacts_dir}}/analysis.md"
    outputs: {findings: list}
    protect: [.ralph-flow/artifacts/*/scan.md]
    protect_tests: true
    verify:
      - test -s "$RALPHFLOW_ARTIFACTS/analysis.md"
    check: |
      Each suspect is confirmed or dismissed for a reason that is true of the
      code, and the findings have every confirmed one that code can fix. The
      diff changes no code.
    on_pass:
      - {when: len(steps.analyse.findings) == 0, to: report}
      - {to: fix}

  - id: fix
    desc: Fix each finding
    for_each: steps.analyse.findings
    agent: implementer
    input: "{{artifacts_dir}}/analysis.md"
    do: |
      Remove the cause of this finding, if an earlier fix has not: {{item}}
      Leave the tests as they are; if one relies on the fault, say that you are
      blocked.
    protect: [.ralph-flow/artifacts/*/analysis.md]
    protect_tests: true
    verify:
      - use: test
    check: |
      This can no longer be exploited, by the input in analysis.md or a variant
      of it, and honest use still works: {{item}}

  - id: cover
    desc: Cover the fixes with tests
    agent: tester
    input: "{{artifacts_dir}}/analysis.md"
    do: |
      Add a test that would have failed before its fix, for each of these that a
      test can show:
      {{steps.analyse.findings}}
    protect: [.ralph-flow/artifacts/*/analysis.md]
    verify:
      - use: test
    check: |
      Each fix that a test can show has one that would catch the fault coming
      back. No fix was undone, and no earlier test was weakened.

  - id: report
    desc: Report
    input: "{{artifacts_dir}}/analysis.md"
    do: |
      Write {{artifacts_dir}}/audit.md: what was and was not covered, each
      finding with its severity, fix and test, and what is left for a person,
      such as a key to replace. Change no code.
    output: "{{artifacts_dir}}/audit.md"
    protect: [.ralph-flow/artifacts/*/analysis.md]
    protect_tests: true
    verify:
      - test -s "$RALPHFLOW_ARTIFACTS/audit.md"
      - use: test
    check: |
      audit.md has every confirmed finding, calls none fixed that is not, and
      holds no secret. The diff changes nothing but that file.
