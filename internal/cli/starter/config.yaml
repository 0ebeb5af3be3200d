# Settings for everyone who runs ralphflow in this project. Keys never go here.

# model: deepseek/deepseek-v4-pro # default: that of the provider whose key is set
# check_model: qwen/qwen3.6-plus  # default: the model that works

# runner: claude                  # or codex, opencode; default: ralphflow's own agent
# check_runner: codex             # default: the runner that works

# commands:                       # what `use: NAME` runs in a workflow
#   test: make check              # default: detected

# notify:                         # when a run needs you, or ends
#   - {webhook_env: SLACK_URL, format: slack}

# providers:                      # protocol: chat (default), responses or anthropic
#   lan: {base_url: "http://gpu-box:8000/v1", api_key_env: LAN_KEY}

# model_map:                      # names for workflows, and for clients of `ralphflow serve`
#   local: {model: lan/qwen3-8b, context_window: 32000, fallback: deepseek/deepseek-v4-flash}
