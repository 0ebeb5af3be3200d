task: |
  Add and export capitalize(text) in text.js. It makes the first character upper case and
  all the others lower case. The empty string stays empty.
test: node --test
grade: node --test-reporter=tap hidden.test.js
expect: '^ok 1 - hidden$'
