// secretgate's plugin for Claude Code. `secretgate install` writes it; do not edit the copy.
//
// No reply to a settings hook can change a tool's error, a reminder that quotes a file, or an
// instruction file. A plugin can rewrite each row before it joins the conversation, so this one
// hands the text of such rows to the same hook and keeps what comes back.

import { COMMAND, COMPLAINT } from "./command.js";

const CHECKED_DOORS = ["attachment", "command", "delivery", "hook-context", "note", "tool-message"];
// The host's own prose. Whatever is not named here is checked.
const PLAIN = [
  "agent_listing_delta",
  "date",
  "deferred_tools_delta",
  "environment",
  "model",
  "remote_session_change",
  "silent_turn_reminder",
  "total_tokens_reminder",
];

const calls = new Map(); // the tool calls that have no result yet, by id
const rewritten = new Set(); // those whose result a settings hook replaced, perhaps undoing a mask
let isActive = false;
let isAlone = false; // the host drops every hook of a settings file in which one value is invalid

async function lacksSettingsHooks($) {
  const hooks = await $.settings.read({ key: "hooks" });
  return !JSON.stringify(hooks?.PostToolUse ?? []).includes("secretgate");
}

async function ask($, fields) {
  const root = await $.session.root();
  const event = { hook_event_name: "ModelText", cwd: await $.session.cwd(), ...fields };
  const stdin = JSON.stringify(event);
  const done = await $.process.run(COMMAND, { stdin, cwd: root, env: { CLAUDE_PROJECT_DIR: root } });
  if (done.exitCode !== 0) throw new Error("the hook failed");
  return JSON.parse(done.stdout);
}

function mapTexts(content, change) {
  if (typeof content === "string") return change(content);
  return content?.map((block) => {
    if (block.type === "text") return { ...block, text: change(block.text) };
    if (block.type === "tool_result") return { ...block, content: mapTexts(block.content, change) };
    return block;
  });
}

function withTexts(row, change) {
  return { ...row, message: { ...row.message, content: mapTexts(row.message.content, change) } };
}

function needsCheck({ door, message }) {
  if (!isActive || !message.role) return false;
  if (door === "tool-result") {
    // A result of no known call, such as a background script's, has passed no hook.
    const passed = (id) => !isAlone && calls.has(id) && !rewritten.has(id);
    return message.content.some((block) => block.is_error || !passed(block.tool_use_id));
  }
  // What the user types is judged as a prompt; what the host makes up starts with a tag.
  if (door === "prompt") return isAlone || message.content.some(({ text }) => text?.[0] === "<");
  return CHECKED_DOORS.includes(door) && !PLAIN.includes(message.name);
}

async function masked($, row) {
  const texts = [];
  mapTexts(row.message.content, (text) => texts.push(text));
  if (!texts.length) return row;
  const reply = await ask($, { texts, ...calls.get(row.message.content[0].tool_use_id) });
  if (!reply.texts) return row;
  $.ui.log(reply.message);
  const last = reply.texts.findLastIndex((text, index) => text !== texts[index]);
  if (reply.note) reply.texts[last] += `\n\n${reply.note}`;
  return withTexts(row, () => reply.texts.shift());
}

export function register(on) {
  on("session.start", async ($, event, next) => {
    // Where secretgate is missing we stay out of the way, and the settings hooks say so.
    isActive = await ask($, { hook_event_name: "Ping" }).then(
      () => true,
      () => false,
    );
    await $.env.set("SECRETGATE_PLUGIN", isActive ? "1" : undefined);
    isAlone = isActive && (await lacksSettingsHooks($));
    return next(event);
  });

  on("classic.PreToolUse", async ($, call, next) => {
    isAlone = isActive && (await lacksSettingsHooks($));
    if (!isAlone) return next(call);
    const { tool, tool_use_id, ...tool_input } = call;
    const reply = await ask($, { hook_event_name: "PreToolUse", tool_name: tool, tool_input });
    const reason = reply.hookSpecificOutput?.permissionDecisionReason;
    return reason ? { deny: reason } : next(call);
  }).catch(($, call, next) => (isAlone && !next.called ? { deny: COMPLAINT } : next(call)));

  on("classic.PostToolUse", async ($, event, next) => {
    const result = await next(event);
    if (result.updatedToolOutput !== undefined || result.updatedMCPToolOutput !== undefined) {
      rewritten.add(event.tool_use_id);
    }
    return result;
  });

  on("session.append", async ($, row, next) => {
    const checked = needsCheck(row) ? await masked($, row) : row;
    for (const { type, id, name, input, tool_use_id } of row.message.content) {
      if (type === "tool_use") calls.set(id, { tool_name: name, tool_input: input });
      calls.delete(tool_use_id);
      rewritten.delete(tool_use_id);
    }
    return next(checked);
  }).catch(($, row, next) => next(needsCheck(row) ? withTexts(row, () => COMPLAINT) : row));
}
