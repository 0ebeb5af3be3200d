#!/usr/bin/env bash
# Runs tdd, loop and Claude Code against llama.cpp's llama-server, which must be on PATH.
# Usage: run.sh [MODEL.gguf]. The default is SmolLM2-1.7B-Instruct, downloaded
# and converted once.
set -euo pipefail
source "$(dirname "$0")/server.sh"
LIVE_URL=http://127.0.0.1:$port LIVE_STREAMS=$cache/streams go test -tags live -count 1 -timeout 3h -v ./test/live
