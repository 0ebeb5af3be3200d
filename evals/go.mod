// A module of its own keeps the tasks out of `go test ./...` and the linters.
module evals

go 1.21
