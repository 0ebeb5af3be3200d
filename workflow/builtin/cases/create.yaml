cases:
  - name: a draft is installed once doctor and the verifier accept it
    verdicts:
      write: [verify_fails, check_fails, pass]
    path: [write, write, write, install]

  - name: a draft that never passes is never installed
    verdicts:
      write: {is: verify_fails, times: 5}
    end: max_failures
    at: write
