# Settings for everyone who runs ralphflow in this project. Keys never go here.

# model: deepseek/deepseek-v4-pro # default: that of the provider whose key is set
# check_model: qwen/qwen3.6-plus  # default: the model that works

# commands:                       # what `use: NAME` runs in a workflow
#   test: make check              # default: detected

# providers:                      # any Chat Completions server
#   lan: {base_url: "http://gpu-box:8000/v1", api_key_env: LAN_KEY}
