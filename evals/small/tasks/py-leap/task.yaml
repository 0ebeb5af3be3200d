task: |
  is_leap in years.py says that 1900 was a leap year. Fix it: a year that is divisible by
  100 is a leap year only if it is also divisible by 400.
test: python3 -m unittest
grade: python3 -m unittest test_hidden
expect: '^Ran [1-9]\d* tests? in .*\n\nOK$'
