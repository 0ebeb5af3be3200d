task: |
  Add chunks(items, size) to lists.py. It returns a list of lists of size items each, in
  order; the last may be shorter. chunks([1, 2, 3], 2) is [[1, 2], [3]], and an empty list
  gives []. It raises ValueError if size is less than 1.
test: python3 -m unittest
grade: python3 -m unittest test_hidden
expect: '^Ran [1-9]\d* tests? in .*\n\nOK$'
