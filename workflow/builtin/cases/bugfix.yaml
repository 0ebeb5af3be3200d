cases:
  - name: the bug is reproduced, then fixed
    path: [reproduce, fix]

  - name: nothing is fixed until a test shows the bug
    verdicts:
      reproduce: {is: verify_fails, times: 3}
    path: [reproduce, reproduce, reproduce]
    end: max_failures

  - name: the fix gets five tries
    verdicts:
      fix: [{is: verify_fails, times: 4}, pass]
    path: [reproduce, fix, fix, fix, fix, fix]
