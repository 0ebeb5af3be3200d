task: |
  median in stats.py is wrong for a list of even length: it should return the mean of the
  two middle values. Fix that, and make it raise ValueError for an empty list. It must not
  change the list that it is given.
test: python3 -m unittest
grade: python3 -m unittest test_hidden
expect: '^Ran [1-9]\d* tests? in .*\n\nOK$'
