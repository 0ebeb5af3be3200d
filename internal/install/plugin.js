// Hands OpenCode's events to `ralphflow hook opencode`, and acts on its answers.
import { execFile } from "node:child_process";

/**
 * @typedef {object} Answer
 * @property {string} [decision]
 * @property {string} [reason]
 * @property {string} [systemMessage]
 * @property {{permissionDecision?: string, permissionDecisionReason?: string, additionalContext?: string}} [hookSpecificOutput]
 */

/** @typedef {import("@opencode-ai/sdk").Part & {typedCommand?: string}} Part */

/**
 * @param {string} cwd
 * @param {object} event
 * @returns {Promise<string>} what the hook printed
 */
function runHook(cwd, event) {
  return new Promise((resolve, reject) => {
    const child = execFile("ralphflow", ["hook", "opencode"], { cwd, maxBuffer: Infinity }, (error, stdout) =>
      error ? reject(error) : resolve(stdout),
    );
    child.stdin?.on("error", () => {}); // The hook need not read all of it.
    child.stdin?.end(JSON.stringify(event));
  });
}

/**
 * The text of a message, less what OpenCode or this plugin put there.
 * @param {Part[]} parts
 */
function ownWords(parts) {
  return parts
    .flatMap((part) => (part.type === "text" && !part.synthetic && !part.metadata?.ralphflow ? [part.text] : []))
    .join("\n");
}

/** @type {import("@opencode-ai/plugin").Plugin} */
export const Ralphflow = async ({ client, directory }) => {
  /**
   * @param {string} message
   * @param {"info" | "error"} variant
   */
  const toast = (message, variant) => client.tui.showToast({ body: { title: "ralphflow", message, variant } });

  /**
   * As in the other hosts, a hook that fails is shown and stops nothing.
   * @param {string} name
   * @param {object} fields
   * @returns {Promise<Answer>}
   */
  async function hook(name, fields) {
    try {
      const printed = await runHook(directory, { hook_event_name: name, cwd: directory, ...fields });
      const answer = JSON.parse(printed.trim() || "{}");
      if (answer.systemMessage) await toast(answer.systemMessage, "info");
      return answer;
    } catch (error) {
      await toast(`The ${name} hook failed: ${error}`, "error");
      return {};
    }
  }

  /**
   * Names the top conversation, and the sub-agent if the session is one.
   * @param {string} id
   * @returns {Promise<{session_id: string, agent_id?: string}>}
   */
  async function identify(id) {
    const { data } = await client.session.get({ path: { id }, throwOnError: true });
    return data.parentID ? { ...(await identify(data.parentID)), agent_id: id } : { session_id: id };
  }

  /** @param {string} id */
  async function stop(id) {
    const who = await identify(id);
    if (who.agent_id) return;
    const { data } = await client.session.messages({ path: { id }, query: { limit: 1 }, throwOnError: true });
    const last = data.at(-1);
    if (last?.info.role !== "assistant") return;
    /** @type {typeof last.info & {variant?: string}} */
    const { id: message_id, error, summary, finish, mode, providerID, modelID, variant } = last.info;
    // A session is also idle after an abort, an error, a compaction, the user's own shell command and a refused tool.
    if (error || summary || !finish || finish === "tool-calls") return;
    const answer = await hook("Stop", { ...who, message_id, last_assistant_message: ownWords(last.parts) });
    if (answer.decision !== "block" || !answer.reason) return;
    const turn = { agent: mode, model: { providerID, modelID }, variant };
    await client.session.promptAsync({
      path: { id },
      body: { ...turn, parts: [{ type: "text", text: answer.reason, metadata: { ralphflow: true } }] },
      throwOnError: true,
    });
  }

  return {
    async event({ event }) {
      if (event.type === "session.idle") {
        await stop(event.properties.sessionID).catch((error) => toast(`The Stop hook failed: ${error}`, "error"));
      } else if (event.type === "session.deleted" && !event.properties.info.parentID) {
        await hook("SessionEnd", { session_id: event.properties.info.id });
      }
    },

    // chat.message sees only a command's expansion, so what was typed travels there on its first part.
    async "command.execute.before"({ command, arguments: args }, { parts }) {
      if (parts[0]) Object.assign(parts[0], { typedCommand: `/${command} ${args}`.trimEnd() });
    },

    async "chat.message"({ sessionID }, { parts }) {
      const carrier = /** @type {Part[]} */ (parts).find((part) => part.typedCommand);
      const prompt = carrier?.typedCommand ?? ownWords(parts);
      delete carrier?.typedCommand;
      const who = await identify(sessionID);
      if (!prompt || who.agent_id) return;
      const text = (await hook("UserPromptSubmit", { ...who, prompt })).hookSpecificOutput?.additionalContext;
      const last = parts.at(-1);
      if (!text || !last) return;
      parts.push({ id: `${last.id}r`, sessionID, messageID: last.messageID, type: "text", text, synthetic: true });
    },

    async "tool.execute.before"({ tool, sessionID }, { args }) {
      const answer = await hook("PreToolUse", { ...(await identify(sessionID)), tool_name: tool, tool_input: args });
      const { permissionDecision, permissionDecisionReason } = answer.hookSpecificOutput ?? {};
      if (permissionDecision === "deny") throw new Error(permissionDecisionReason);
    },

    async "tool.execute.after"({ tool, sessionID, args }, result) {
      const answer = await hook("PostToolUse", { ...(await identify(sessionID)), tool_name: tool, tool_input: args });
      const text = answer.hookSpecificOutput?.additionalContext;
      if (!text) return;
      // The result of an MCP server's tool comes as that server gave it.
      if ("content" in result && Array.isArray(result.content)) result.content.push({ type: "text", text });
      else result.output += `\n\n${text}`;
    },

    async "experimental.session.compacting"({ sessionID }, { context }) {
      const who = await identify(sessionID);
      if (who.agent_id) return;
      const text = (await hook("SessionStart", { ...who, source: "compact" })).hookSpecificOutput?.additionalContext;
      if (text) context.push(text);
    },
  };
};
