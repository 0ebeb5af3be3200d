package ruflo

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
)

// notRun answers a call for the client that came beside calls which were run here.
const notRun = "Not run: call this tool again, in a turn without other tools."

// converse asks the model, and runs the tools that live here, until it gives a reply for the client.
func (in *invocation) converse(ctx context.Context, chat object) (*completion, error) {
	offered := offeredTools(chat)
	for round := 0; ; round++ {
		reply, err := in.forward(ctx, chat)
		if err != nil {
			return nil, err
		}
		if round == in.limits.MaxToolRounds && slices.ContainsFunc(reply.calls, in.mayRunHere) {
			return nil, stageFailed(stageTools, fmt.Errorf(
				"the model still calls tools after %d rounds; if the task needs more, raise the adapter's max_tool_rounds", round))
		}
		results := in.runTools(ctx, reply.calls, offered)
		if results == nil {
			if round > 0 {
				reply.body.set("usage", in.events.usage)
			}
			return reply, nil
		}
		messages, _ := chat.objects("messages")
		chat.set("messages", append(append(messages, reply.message), results...))
		// A forced call would be forced again, and no answer could come.
		delete(chat, "tool_choice")
	}
}

// offeredTools are the only ones that are run: a model can make up any name.
func offeredTools(chat object) map[string]bool {
	tools, _ := decode[[]struct{ Function struct{ Name string } }](chat["tools"])
	offered := map[string]bool{}
	for _, tool := range tools {
		offered[tool.Function.Name] = true
	}
	return offered
}

func (in *invocation) mayRunHere(call toolCall) bool {
	_, bound := in.settings.ToolCommands[call.Function.Name]
	_, hasScript := in.current.(scripted)
	return bound || hasScript
}

// runTools returns a message for every call, or nil if all are the client's to run.
func (in *invocation) runTools(ctx context.Context, calls []toolCall, offered map[string]bool) (results []object) {
	ranAny := false
	for _, call := range calls {
		content := notRun
		if offered[call.Function.Name] {
			if output := in.runTool(ctx, call); output != nil {
				content, ranAny = textOf(output), true
			}
		}
		results = append(results, object{"role": encode("tool"), "tool_call_id": encode(call.ID), "content": encode(content)})
	}
	if !ranAny {
		return nil
	}
	return results
}

// runTool returns nil for a tool that does not live here. A failure is a result for the model to read.
func (in *invocation) runTool(ctx context.Context, call toolCall) json.RawMessage {
	name := call.Function.Name
	output, err := in.current.execute(ctx, call)
	if _, bound := in.settings.ToolCommands[name]; bound && output == nil && err == nil {
		var arguments object
		if arguments, err = call.arguments(); err == nil {
			output, err = in.runCommand(ctx, name, encode(arguments))
		}
	}
	if err = explainTimeout(err, "tool_timeout", in.limits.ToolTimeout); err != nil {
		in.events.warn("tool_failed", err, "tool", name)
		output = encode(map[string]string{"error": err.Error()})
	}
	if output != nil {
		in.events.step("tool_ran", "tool", name)
	}
	return output
}

func (in *invocation) runCommand(ctx context.Context, tool string, arguments json.RawMessage) (json.RawMessage, error) {
	command, bound := in.settings.ToolCommands[tool]
	if !bound {
		return nil, fmt.Errorf("no command is bound to %q; add it under tool_commands in the config", tool)
	}
	return in.service.commands.run(ctx, command, arguments, in.limits.ToolTimeout, in.settings.SecretVariables)
}
