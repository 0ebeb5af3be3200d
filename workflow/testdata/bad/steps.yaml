steps:
  - id: neither
    do: " "
  - id: both
    do: Work
    run: make
  - id: command
    run: make
    model: cheap
    check_model: strong
  - id: values
    do: [one, two]
    desc: "a\0b"
    check: false
    max_fail_count: 0
    timeout: 30
    dir: src/../../other
    model: [{providerID: acme}, ""]
  - id: more
    do: Work
    max_fail_count: 1.9
    timeout: 0s
    dir: /srv
    check: It works
    check_model: [a, b]
