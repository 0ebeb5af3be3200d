modle: acme/big
test: go test ./...
providers:
  acme:
    base_url: localhost:8080/v1
    protocol: grpc
    api_key: abc123
  acme/eu: {}
model_map:
  cheap: {provider: acme, context_window: 128k}
  many: [a, b]
commands:
  lint: " "
tests: ["**/*_test.go", "[a-"]
outage_wait: 30
