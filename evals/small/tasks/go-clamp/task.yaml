task: |
  Add func Clamp(n, low, high int) int to numbers.go. It returns low if n is below low, high
  if n is above high, and otherwise n. If low is greater than high, swap the two first.
test: go test ./...
grade: go test -vet=off -count=1 -v -run TestHidden .
expect: '^--- PASS: TestHidden '
