modle: acme/big
test: go test ./...
providers:
  acme:
    base_url: localhost:8080/v1
    protocol: grpc
    api_key: abc123
    connect_timeout: 0s
    thinking: true
  acme/eu: {}
model_map:
  cheap: {provider: acme, context_window: 128k}
  many: [a, b]
  own: {model: acme/a, fallback: [own, {model: b}], text_only: maybe}
commands:
  lint: " "
tests: ["**/*_test.go", "[a-"]
outage_wait: 30
sandbox: true
writable: [~, $HOME/.cache, ~bob/x, build/**, [a]]
pass_env: [$ACME]
worktree_setup: [npm ci]
keep_checkpoints: -1
prices:
  cheap: {input: 1, output: 2}
  acme/a: 3
  acme/b: {input: $3, cache_input: 1}
  acme/c: {input: -1, output: NaN, cached_input: "0,3"}
on_overflow: compat
rules:
  - {model: cheap}
  - {min_tokens: 60k}
  - {images: false, model: cheap}
  - cheap
