# shellcheck shell=bash
# Sourced with a GGUF file or nothing: serves that model on $port until the script ends.
cd "$(dirname "$0")/../.."
cache=$PWD/.cache/live
mkdir -p "$cache/streams"

size=${LIVE_SIZE:-1.7B} # 360M is quicker for eval, but makes no tool calls in the live tests, which then fail
model=${1:-$cache/SmolLM2-$size.gguf}
template=()
if [ $# = 0 ]; then
  template=(--chat-template-file test/live/smollm2.jinja)
  if [ ! -f "$model" ]; then
    for file in config.json tokenizer.json model.safetensors; do
      curl -fL -o "$cache/$file" "https://huggingface.co/HuggingFaceTB/SmolLM2-$size-Instruct/resolve/main/$file"
    done
    go run ./tools/togguf "$cache" "$cache/full.gguf"
    llama-quantize "$cache/full.gguf" "$cache/new.gguf" Q8_0
    mv "$cache/new.gguf" "$model"
    rm "$cache/full.gguf" "$cache/model.safetensors"
  fi
fi

port=${LIVE_PORT:-8099}
env -i HOME="$cache" "$(command -v llama-server)" -m "$model" --jinja "${template[@]}" -c 8192 -np 1 \
  -t "${LIVE_THREADS:--1}" --temp 0.3 --seed 1 --host 127.0.0.1 --port "$port" >"$cache/server.log" 2>&1 &
server=$!
trap 'kill $server' EXIT
until curl -sf "http://127.0.0.1:$port/health" >/dev/null; do
  kill -0 $server || { tail "$cache/server.log"; exit 1; }
  sleep 1
done
