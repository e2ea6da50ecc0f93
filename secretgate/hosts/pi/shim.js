// Where a message or an entry of the session has text. An image's `data` is not among them.
const TEXT_KEYS = ["content", "text", "sections", "command", "output", "summary", "message", "parts"];
// Where the providers' requests have the system prompt, besides in a message.
const SYSTEM_KEYS = ["system", "instructions", "systemInstruction"];

// A copy, with each text that did not come from the model put through `change`.
function rewritten(value, change, keys = TEXT_KEYS) {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => rewritten(item, change));
  if (!value || typeof value !== "object" || value.role === "assistant") return value;
  const copy = { ...value };
  for (const key of keys.filter((key) => value[key])) {
    const inner = key === "sections" ? Object.keys(value[key]) : TEXT_KEYS;
    copy[key] = rewritten(value[key], change, inner);
  }
  return copy;
}

function withSystemRewritten(request, change) {
  const copy = rewritten(request, change, SYSTEM_KEYS);
  if (copy.config) copy.config = rewritten(copy.config, change, SYSTEM_KEYS);
  for (const key of ["messages", "input"].filter((key) => Array.isArray(copy[key]))) {
    const isSystem = (item) => item.role === "system" || item.role === "developer";
    copy[key] = copy[key].map((item) => (isSystem(item) ? rewritten(item, change) : item));
  }
  return copy;
}

// Pi goes on with the raw text if a handler throws, so the bridge never does.
export default function (pi) {
  const on = (name, handle) =>
    pi.on(name, (event, ctx) => {
      const tell = (text) => (ctx.hasUI ? ctx.ui.notify(text, "warning") : console.error(text));
      return handle(event, new Conversation(ctx.sessionManager.getSessionId(), ctx.cwd, tell), ctx);
    });
  const asBlock = (text) => ({ type: "text", text });
  const replacedCalls = new Set();

  on("session_start", async (_, own) => void (await own.ask("SessionStart")));
  on("agent_end", async (_, own) => void (await own.ask("Stop")));
  on("session_shutdown", async (_, own) => void (await own.ask("SessionEnd")));

  on("input", async ({ text }, own) => {
    const { deny, texts, note } = await own.ask("UserPromptSubmit", { texts: [text] });
    if (deny) return { action: "handled" };
    if (texts) return { action: "transform", text: own.passed(`${texts[0]}\n\n${note}`) };
    own.passed(text);
  });

  on("tool_call", async ({ toolName, toolCallId, input }, own, ctx) => {
    const reply = await own.ask("PreToolUse", { tool_name: toolName, tool_input: input });
    if (reply.ask && ctx.hasUI && (await ctx.ui.confirm("Run it anyway?", reply.message))) return;
    if (reply.deny) return { block: true, reason: reply.deny };
    if (reply.input) replacedCalls.add(toolCallId);
    Object.assign(input, reply.input);
  });

  on("tool_result", async (event, own) => {
    // Only a script that made the call is given the structured result.
    const structuredContent = event.parentToolCallId ? event.structuredContent : undefined;
    const call = { tool_name: event.toolName, tool_input: event.input };
    const tool_response = { content: event.content, structuredContent };
    const { deny, output, note } = await own.ask("PostToolUse", { ...call, tool_response });
    if (deny) return { content: [asBlock(WITHHELD + deny)] };
    output?.content.push(asBlock(note));
    rewritten((output ?? event).content, (text) => own.passed(text));
    // The diff of an edit that we replaced would show every value give way to its mask.
    return replacedCalls.delete(event.toolCallId) ? { ...output, details: {} } : output;
  });

  on("context_with_system", async ({ messages }, own) => ({
    messages: await own.maskHistory((change) => rewritten(messages, change)),
  }));

  // Another extension's system prompt is put in only after that event.
  on("before_provider_request", ({ payload }, own) =>
    own.maskHistory((change) => withSystemRewritten(payload, change)),
  );

  // Requests for a summary pass through neither.
  on("session_before_compact", async ({ preparation }, own) => {
    const keys = ["messagesToSummarize", "turnPrefixMessages", "previousSummary"];
    Object.assign(preparation, await own.maskHistory((to) => rewritten(preparation, to, keys)));
  });
  on("session_before_tree", async ({ preparation }, own) => {
    const entries = preparation.userWantsSummary ? preparation.entriesToSummarize : [];
    Object.assign(entries, await own.maskHistory((to) => rewritten(entries, to)));
  });
}
