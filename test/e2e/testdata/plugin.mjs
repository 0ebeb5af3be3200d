// Runs ./plugin.mjs between a stand-in OpenCode and a stand-in ralphflow.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";

const cwd = process.cwd();
writeFileSync("ralphflow", '#!/bin/sh\n[ "$*" = "hook opencode" ] && cat >>heard && echo >>heard && cat answer', { mode: 0o755 });
process.env.PATH = `${cwd}:${process.env.PATH}`;
const { Ralphflow } = await import(`${cwd}/plugin.mjs`);

/**
 * @param {object | string} answer what the hook prints
 * @param {object} [info] changes to the last message
 */
async function start(answer, info) {
  writeFileSync("answer", typeof answer === "string" ? answer : JSON.stringify(answer));
  writeFileSync("heard", "");
  /** @type {Record<string, string>} */
  const parents = { child: "top", grandchild: "child" };
  /** @type {{toasts: any[], prompts: any[]}} */
  const { toasts, prompts } = { toasts: [], prompts: [] };
  const last = {
    info: { id: "m", role: "assistant", finish: "stop", mode: "plan", providerID: "p", modelID: "big", variant: "high", ...info },
    parts: [{ type: "reasoning", text: "<done>" }, { type: "text", text: "Finished." }],
  };
  const client = {
    tui: { showToast: async (/** @type {any} */ { body }) => toasts.push(body) },
    session: {
      get: async (/** @type {any} */ { path }) => ({ data: { parentID: parents[path.id] } }),
      messages: async () => ({ data: [last] }),
      promptAsync: async (/** @type {any} */ { body }) => prompts.push(body),
    },
  };
  const hooks = await Ralphflow({ client, directory: cwd });
  return {
    hooks,
    toasts,
    prompts,
    heard: () => readFileSync("heard", "utf8").split("\n").filter(Boolean).map((line) => JSON.parse(line)),
    idle: (sessionID = "top") => hooks.event({ event: { type: "session.idle", properties: { sessionID } } }),
    say: (/** @type {object[]} */ parts, sessionID = "top") => hooks["chat.message"]({ sessionID }, { message: { id: "u" }, parts }),
  };
}

const block = { decision: "block", reason: "/ralphflow-continue", systemMessage: "Step 2" };

test("a blocked Stop prompts the same agent and model, and that prompt is not the user's", async () => {
  const { idle, say, heard, prompts, toasts } = await start(block);
  await idle();
  const [{ parts, ...turn }] = prompts;
  assert.deepEqual(turn, { agent: "plan", model: { providerID: "p", modelID: "big" }, variant: "high" });
  assert.equal(parts[0].text, block.reason);
  await say(parts);
  assert.deepEqual(heard(), [{ hook_event_name: "Stop", cwd, session_id: "top", message_id: "m", last_assistant_message: "Finished." }]);
  assert.equal(toasts[0].message, "Step 2");
});

test("only a turn that the top agent finished is a Stop", async () => {
  for (const info of [{ error: { name: "MessageAbortedError" } }, { summary: true }, { finish: undefined }, { finish: "tool-calls" }, { role: "user" }]) {
    const { idle, heard } = await start(block, info);
    await idle();
    assert.deepEqual(heard(), [], JSON.stringify(info));
  }
  const { idle, heard } = await start(block);
  await idle("child");
  assert.deepEqual(heard(), []);
});

test("a prompt is what the user typed and nothing else", async () => {
  const { hooks, say, heard } = await start("");
  const parts = [{ id: "a", type: "text", text: "Call the tool." }];
  await hooks["command.execute.before"]({ command: "ralphflow-continue", arguments: '--reject "no"' }, { parts });
  await say(parts);
  await say([{ type: "text", text: "read @a" }, { type: "text", text: "/ralphflow-cancel", synthetic: true }]);
  await say([{ type: "text", text: "/ralphflow-cancel" }], "child");
  assert.deepEqual(heard().map((event) => event.prompt), ['/ralphflow-continue --reject "no"', "read @a"]);
  assert.deepEqual(parts, [{ id: "a", type: "text", text: "Call the tool." }]);
});

test("a denied tool throws, and a sub-agent's call names the top conversation", async () => {
  const { hooks, heard } = await start({ hookSpecificOutput: { permissionDecision: "deny", permissionDecisionReason: "Protected." } });
  await assert.rejects(hooks["tool.execute.before"]({ tool: "edit", sessionID: "grandchild" }, { args: { filePath: "a" } }), /Protected/);
  assert.deepEqual(heard(), [
    { hook_event_name: "PreToolUse", cwd, session_id: "top", agent_id: "grandchild", tool_name: "edit", tool_input: { filePath: "a" } },
  ]);
});

test("a note reaches the agent with a tool's result", async () => {
  const { hooks } = await start({ hookSpecificOutput: { additionalContext: "Use tabs." } });
  const [own, served] = [{ output: "ok" }, { content: [] }];
  for (const result of [own, served]) await hooks["tool.execute.after"]({ tool: "bash", sessionID: "top", args: {} }, result);
  assert.deepEqual([own, served], [{ output: "ok\n\nUse tabs." }, { content: [{ type: "text", text: "Use tabs." }] }]);
});

test("a compaction gets the context, and only the top conversation ends", async () => {
  const { hooks, heard } = await start({ hookSpecificOutput: { additionalContext: "The step." } });
  const output = { context: [] };
  await hooks["experimental.session.compacting"]({ sessionID: "top" }, output);
  for (const info of [{ id: "child", parentID: "top" }, { id: "top" }]) {
    await hooks.event({ event: { type: "session.deleted", properties: { info } } });
  }
  assert.deepEqual(output.context, ["The step."]);
  assert.deepEqual(heard(), [
    { hook_event_name: "SessionStart", cwd, session_id: "top", source: "compact" },
    { hook_event_name: "SessionEnd", cwd, session_id: "top" },
  ]);
});

test("a silent hook changes nothing, and a broken one is shown", async () => {
  for (const [printed, shown] of /** @type {const} */ ([["", []], ["not JSON", ["error"]]])) {
    const { idle, prompts, toasts } = await start(printed);
    await idle();
    assert.deepEqual([prompts, toasts.map((toast) => toast.variant)], [[], shown]);
  }
});
