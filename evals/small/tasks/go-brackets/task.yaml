task: |
  Balanced in brackets.go knows only round brackets, and wrongly accepts ")(". Make it
  return true only if every (, [ and { is closed by its own kind, in the right order, and
  nothing is closed that is not open. Other characters are ignored.
test: go test ./...
grade: go test -vet=off -count=1 -v -run TestHidden .
expect: '^--- PASS: TestHidden '
