import { fileURLToPath } from "node:url";

// Of each part of a message, the places whose text is sent and did not come from the model.
function rewriteMessages(messages, change) {
  const rewrite = (holder, key) => {
    if (typeof holder?.[key] === "string") holder[key] = change(holder[key]);
  };
  for (const { info, parts } of messages) {
    for (const part of parts) {
      if (info.role === "user") rewrite(part, "text");
      if (part.type !== "tool") continue;
      rewrite(part.state, "output");
      rewrite(part.state, "error");
      if (part.state.metadata?.interrupted) rewrite(part.state.metadata, "output");
    }
  }
}

// OpenCode calls each export as a plugin. A hook edits its `output` in place, or throws.
export const Secretgate = async ({ client, directory }) => {
  const tell = (message) => {
    if (process.argv.includes("run")) console.error(message);
    else client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
  };
  const conversation = (id) => new Conversation(id, directory, tell);
  const demand = async (id, event, fields, preface = "") => {
    const reply = await conversation(id).ask(event, fields);
    if (reply.deny) throw new Error(preface + reply.deny);
    return reply;
  };
  let started;

  return {
    // The descriptions of subagents become part of a tool's, which no other hook is shown.
    config: async ({ agent }) => {
      const described = Object.values(agent ?? {}).filter((each) => each?.description);
      await conversation().maskHistory((change) => {
        for (const each of described) each.description = change(each.description);
      });
    },

    "chat.message": async ({ sessionID }, { parts }) => {
      await (started ??= conversation(sessionID).ask("SessionStart"));
      const written = parts.filter((part) => part.type === "text");
      const files = parts.filter((part) => part.url?.startsWith("file:"));
      const attached = files.map((part) => fileURLToPath(part.url));
      const texts = written.map((part) => part.text);
      const reply = await demand(sessionID, "UserPromptSubmit", { texts, attached });
      if (reply.texts) reply.texts.push(`${reply.texts.pop()}\n\n${reply.note}`);
      const own = conversation(sessionID);
      written.forEach((part, n) => (part.text = own.passed((reply.texts ?? texts)[n])));
    },

    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const reply = await demand(sessionID, "PreToolUse", { tool_name: tool, tool_input: args });
      Object.assign(args, reply.input);
    },

    // An MCP tool's result has `content`, and any other `output`.
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!result) return;
      const isText = typeof result.output === "string";
      const tool_response = isText ? result.output : result;
      const fields = { tool_name: tool, tool_input: args, tool_response };
      const { output, note } = await demand(sessionID, "PostToolUse", fields, WITHHELD);
      if (isText) {
        if (note) result.output = `${output}\n\n${note}`;
        conversation(sessionID).passed(result.output);
      } else if (note) {
        Object.assign(result, output).content?.push({ type: "text", text: note });
      }
    },

    "experimental.chat.messages.transform": async (_, { messages }) => {
      const own = conversation(messages[0]?.info.sessionID);
      await own.maskHistory((change) => rewriteMessages(messages, change));
    },

    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      await conversation(sessionID).maskHistory((change) => {
        system.forEach((text, n) => (system[n] = change(text)));
      });
    },

    event: async ({ event }) => {
      if (event.type === "session.idle") await conversation(event.properties.sessionID).ask("Stop");
    },
  };
};
