cases:
  - name: every step passes at once
    path: [review, refactor, test]

  - name: a review that misses a fault is done again
    verdicts: {review: check_fails}
    path: [review, review, refactor, test]

  - name: fixes that keep breaking the tests pause the run
    verdicts:
      refactor: {is: verify_fails, times: 3}
    path: [review, refactor, refactor, refactor]
    end: max_failures
