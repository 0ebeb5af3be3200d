cases:
  - name: one verdict stands for a jury, and a retry may give other outputs
    verdicts: {triage: [check_fails, check_fails]}
    outputs: {triage: [{kind: port, files: [a]}, {kind: none, files: []}]}
    path: [triage, triage, triage]

  - name: a pause that is no gate is continued
    verdicts: {triage: [blocked, provider_error, no_verdict]}
    outputs: {triage: {kind: none, files: []}}
    gates: {triage: [continue, continue]}
    path: [triage, triage]
    end: check_error

  - name: items side by side take the step's verdicts in turn
    outputs: {triage: {kind: port, files: [a, b, c]}}
    verdicts: {port: [pass, verify_fails], port(c): check_fails}
    path: [triage, port, port(a), port(b), port(c), port(b), port(c)]

  - name: a checklist lists again only what is open
    outputs: {triage: {kind: list, files: []}}
    items: {list: [a, b]}
    verdicts: {list(b): [verify_fails, verify_fails]}
    path: [triage, list, list(a), list(b), list(b), triage, list, list(b)]

  - name: a child at its limit is one failure of its caller
    outputs: {triage: {kind: build, files: []}}
    verdicts: {build/test: do_fails}
    gates: {build: reject}
    path: [triage, build, build/test, build, build/test, build, build/test]
    end: gate
    at: build

  - name: branches have their own verdicts and gates
    outputs: {triage: {kind: both, files: []}}
    verdicts: {both/api: verify_fails, both: pass}
    gates: {both/docs: approve}
    path: [triage, both, both/api, both/docs, both/api]

  - name: the first try to pass wins a race
    vars: {mode: hard}
    outputs: {triage: {kind: none, files: []}}
    verdicts: {hard(try 1): verify_fails, hard(try 2): pass}
    path: [triage, hard, hard(try 1), hard(try 2), hard(try 1)]
