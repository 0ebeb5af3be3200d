cases:
  - name: rounds go on until the tests and the verifier both pass
    verdicts:
      loop: [verify_fails, check_fails, pass]
    path: [loop, loop, loop]

  - name: twenty failed rounds pause the run
    verdicts:
      loop: {is: check_fails, times: 20}
    end: max_failures

  - name: three rounds that change nothing pause it sooner
    verdicts:
      loop: {is: verify_fails, times: 3, same_files: true}
    path: [loop, loop, loop]
    end: stalled
