task: |
  seconds in durations.py reads one number and its unit, such as "90s". Make it read
  several, such as "1h30m" (5400) or "2m5s" (125). The units are h, m and s, each at most
  once and in that order. Any other text, the empty string too, raises ValueError.
test: python3 -m unittest
grade: python3 -m unittest test_hidden
expect: '^Ran [1-9]\d* tests? in .*\n\nOK$'
