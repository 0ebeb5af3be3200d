# List the recipes
default:
    @just --list

# Build bin/ralphflow and bin/ralphflow-cluster
build:
    CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o bin/ ./cmd/...

# Run the tests that need only Go and git
test:
    go test ./...

# Run the tests that need other programs too
e2e:
    go test -tags e2e ./test/e2e ./internal/proc
    go test -tags e2e -run Sandbox ./test/cli
    go test -C test/conformance -tags e2e ./...
    go test -tags e2e -parallel 4 ./test/cluster
    go test -tags e2e -count 1 ./test/release
    go test -tags e2e ./test/agents
    go test -tags e2e -count 1 ./test/browser

# Take the README's picture of a scripted run; it needs Chromium, and looks best with the font Inter
screenshot:
    go test -tags e2e -count 1 -run Screenshot ./test/browser -screenshot "$PWD/docs/ui.png"

# Run all the tests under the race detector
race:
    go test -race -timeout 1h ./...

# Write docs/reference.md from the commands' definitions
reference:
    go run ./tools/manual >docs/reference.md

# Build the archives and the .deb in dist/, with goreleaser
release:
    goreleaser release --snapshot --clean

# Kill runs at random moments, and resume each
crash kills="200":
    go test -count 1 -timeout 1h ./test/crash -kills {{kills}}

# Run go vet, golangci-lint, and biome and tsc on the JavaScript
lint:
    go vet -tags e2e,live ./...
    golangci-lint run
    go vet -C test/conformance -tags e2e ./...
    cd test/conformance && golangci-lint run
    npm --prefix .ci/js install && npm --prefix .ci/js run lint

# Run everything that CI runs
ci:
    .ci/run

# Measure the figures in docs/performance.md; its method has the flags for a peer
bench *flags:
    CGO_ENABLED=0 go test -run '^$' -bench . -benchtime 1x -timeout 30m ./test/bench {{flags}}
    go test -run '^$' -bench . ./bridge
    CGO_ENABLED=0 go test -tags e2e -run '^$' -bench . -benchtime 1x -timeout 30m ./test/bench/ui
    go test -tags e2e -run '^$' -bench . -benchtime 1x ./test/cluster

# Fuzz the workflow parser, the tag reader and the bridge's decoders
fuzz time="3m":
    go test -run '^$' -fuzz . -fuzztime {{time}} ./workflow
    go test -run '^$' -fuzz . -fuzztime {{time}} ./internal/phase
    go test -run '^$' -fuzz FuzzRequest -fuzztime {{time}} -fuzzminimizetime 5x ./bridge
    go test -run '^$' -fuzz FuzzReply -fuzztime {{time}} -fuzzminimizetime 5x ./bridge
    go test -run '^$' -fuzz . -fuzztime {{time}} ./bridge/internal/wire

# Run tdd, loop and Claude Code against llama-server, with a GGUF file or a downloaded small model
live *gguf:
    test/live/run.sh {{gguf}}

# Run evals/small against llama-server: a GGUF file or the same small model, then any flags of eval
eval *args:
    test/live/eval.sh {{args}}
