task: |
  parse in pages.js reads "1,3". Make it read ranges too: "1-3,7" gives [1, 2, 3, 7]. The
  result is in ascending order, with no page twice. A range that runs backwards, such as
  "5-2", throws a RangeError.
test: node --test
grade: node --test-reporter=tap hidden.test.js
expect: '^ok 1 - hidden$'
