commands: {test: test -s greeting.txt}
model_map: {cheap: openai/worker}
policy: {deny_commands: [npm publish]}
