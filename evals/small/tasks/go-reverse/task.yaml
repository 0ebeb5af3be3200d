task: |
  Reverse in text.go garbles text that is not ASCII: Reverse("héllo") should be "olléh". Fix
  it, so that it reverses Unicode code points.
test: go test ./...
grade: go test -vet=off -count=1 -v -run TestHidden .
expect: '^--- PASS: TestHidden '
