// Plays Pi to our shim: see shim/trial.mjs.
export async function load(shim, cwd) {
  const handlers = {};
  shim.default({ on: (name, handler) => (handlers[name] = handler) });
  return async ({ session_id, tool_name: toolName, tool_input: input, tool_response }) => {
    const ui = { notify() {}, confirm: async () => false };
    const ctx = { cwd, ui, hasUI: true, sessionManager: { getSessionId: () => session_id } };
    if (!tool_response) return (await handlers.tool_call({ toolName, input }, ctx))?.reason ?? "";
    const changes = await handlers.tool_result({ toolName, input, ...tool_response }, ctx);
    const message = { role: "toolResult", ...tool_response, ...changes };
    const { messages } = await handlers.context_with_system({ messages: [message] }, ctx);
    return messages[0].content.map((block) => block.text).join("\n");
  };
}
