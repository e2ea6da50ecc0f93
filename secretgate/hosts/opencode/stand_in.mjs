// Plays OpenCode to our shim: see shim/trial.mjs.
export async function load(shim, directory) {
  const client = { tui: { showToast: async () => {} } };
  const hooks = await shim.Secretgate({ client, directory });
  return async ({ session_id: sessionID, tool_name: tool, tool_input: args, tool_response }) => {
    try {
      if (tool_response === undefined) {
        await hooks["tool.execute.before"]({ tool, sessionID }, { args });
        return "";
      }
      const state = { output: tool_response };
      await hooks["tool.execute.after"]({ tool, sessionID, args }, state);
      const message = { info: { role: "assistant", sessionID }, parts: [{ type: "tool", state }] };
      await hooks["experimental.chat.messages.transform"]({}, { messages: [message] });
      return state.output;
    } catch (error) {
      return error.message;
    }
  };
}
