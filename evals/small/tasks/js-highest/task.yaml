task: |
  highest([9, 10, 2], 2) in scores.js should return [10, 9], and does not. Fix it. It must
  also leave the array that it is given unchanged.
test: node --test
grade: node --test-reporter=tap hidden.test.js
expect: '^ok 1 - hidden$'
