#!/usr/bin/env bash
# Runs evals/small against llama.cpp's llama-server, which must be on PATH, and resumes if it was stopped.
# Usage: eval.sh [MODEL.gguf] [FLAG...]. The default model is that of run.sh.
set -euo pipefail
gguf=()
if [[ ${1:-} = *.gguf ]]; then
  gguf=("$1")
  shift
fi
flags=("$@")
set -- "${gguf[@]}"
source "$(dirname "$0")/server.sh"

name=$(basename "$model" .gguf)
mkdir -p "$cache/config/ralphflow"
# Replies are short, since a small model that repeats itself would spend a whole trial on one.
cat >"$cache/config/ralphflow/config.yaml" <<YAML
providers: {llama: {base_url: "http://127.0.0.1:$port/v1", idle_timeout: 1h}}
model_map: {live: {provider: llama, model: "$name", context_window: 8192, max_output_tokens: 256}}
YAML
CGO_ENABLED=0 go build -o "$cache/ralphflow" ./cmd/ralphflow
XDG_CONFIG_HOME=$cache/config RALPHFLOW_MODEL=live RALPHFLOW_RUNNER=builtin \
  "$cache/ralphflow" eval evals/small --results "$cache/eval-$name.jsonl" "${flags[@]}"
