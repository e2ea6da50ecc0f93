// secretgate's plugin for Claude Code. `secretgate install` writes it; do not edit the copy.
//
// No reply to a settings hook can change a tool's error, a reminder that quotes a file, or an
// instruction file. A plugin can rewrite each row before it joins the conversation, so this one
// hands the text of such rows to the same hook and keeps what comes back.
//
// Under managed settings the host shows a user's plugin no attachment. So the plugin tells the hook
// which text it really gets, and stops a request if what it did not get holds a secret.

import { COMMAND, COMPLAINT } from "./command.js";

const CHECKED_DOORS = ["attachment", "command", "delivery", "hook-context", "note", "tool-message"];
// The host's own prose. Whatever is not named here is checked.
const PLAIN = [
  "date",
  "deferred_tools_delta",
  "environment",
  "model",
  "remote_session_change",
  "silent_turn_reminder",
  "total_tokens_reminder",
];
// How a text starts whose files or commits the settings hooks have checked.
const FROM_FILES =
  /^\s*(The following skills are|Codebase and user instructions|Contents of |.*\n# gitStatus\n)/;
const REMINDER = /<system-reminder>([^]*?)<\/system-reminder>/g;
// Under managed settings, the host lets a user's plugin give no program text that names one.
const REFUSED = /settings file/;
const WHY_REFUSED =
  "Your organization's policy keeps secretgate's plugin from checking text that names a Claude " +
  "Code settings file; an administrator can run: secretgate install claude --scope managed.";

const calls = new Map(); // the tool calls that have no result yet, by id
const rewritten = new Set(); // those whose result a settings hook replaced, perhaps undoing a mask
let isActive = false;
let seesRows = false;
let seesAttachments = false;
let isUnrestricted = false; // since the last prompt, we were shown what a policy would hide
let wasPrompted = false; // this turn began with a prompt that the settings hooks passed
const passed = new Set(); // the unmasked texts that were found clean
const uncheckable = new Set(); // those that the host would not let us check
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
    const hasPassed = (id) => !isAlone && calls.has(id) && !rewritten.has(id);
    return message.content.some((block) => block.is_error || !hasPassed(block.tool_use_id));
  }
  // What the user types is judged as a prompt; what the host makes up starts with a tag.
  if (door === "prompt") return isAlone || message.content.some(({ text }) => text?.[0] === "<");
  return CHECKED_DOORS.includes(door) && !PLAIN.includes(message.name);
}

async function masked($, row) {
  const texts = [];
  mapTexts(row.message.content, (text) => texts.push(text));
  if (!texts.length) return row;
  const call = calls.get(row.message.content[0].tool_use_id);
  const reply = await ask($, { texts, ...call }).catch((error) => {
    if (!REFUSED.test(error.message)) throw error;
    return { texts: texts.map(() => `This text is withheld. ${WHY_REFUSED}`), message: WHY_REFUSED };
  });
  if (!reply.texts) return row;
  $.ui.log(reply.message);
  const last = reply.texts.findLastIndex((text, index) => text !== texts[index]);
  if (reply.note) reply.texts[last] += `\n\n${reply.note}`;
  return withTexts(row, () => reply.texts.shift());
}

// The host's own additions to a conversation: reminders, and a skill's text after its call.
function additions(messages) {
  const found = [];
  for (const { role, content } of messages) {
    if (role === "assistant") continue;
    mapTexts(content, (text) => found.push(...Array.from(text.matchAll(REMINDER), (m) => m[1])));
    if (content.some?.(({ type }) => type === "tool_result")) {
      found.push(...content.flatMap(({ text }) => (text?.startsWith("<") ? [] : (text ?? []))));
    }
  }
  return [...new Set(found)].filter((text) => !passed.has(text));
}

// Why the next request must not be sent, if it must not.
async function objectionToAdditions($, agentId) {
  const texts = additions(await $.session.messages({ as: "api", ...(agentId && { agentId }) }));
  const event = { hook_event_name: "UnmaskedText", agent_id: agentId };
  const fromFiles = texts.filter((text) => FROM_FILES.test(text));
  const others = texts.filter((text) => !FROM_FILES.test(text));
  for (const group of [others, ...fromFiles.map((text) => [text])]) {
    if (!group.length) continue;
    try {
      const { stop } = await ask($, { ...event, session_id: await $.session.id(), texts: group });
      if (stop) return stop;
    } catch (error) {
      if (!REFUSED.test(error.message)) throw error;
      if (group === others) return await oneByOne($, event, others);
    }
    for (const text of group) passed.add(text);
  }
}

// The user can then send what could not be checked, but not a secret beside it.
async function oneByOne($, event, texts) {
  const session_id = await $.session.id();
  for (const text of texts) {
    const { stop } = await ask($, { ...event, session_id, texts: [text] }).catch((error) => {
      if (!REFUSED.test(error.message)) throw error;
      uncheckable.add(text);
      return {};
    });
    if (stop) return stop;
  }
  return `Nothing was sent. ${WHY_REFUSED} To send that text unchecked, type another prompt.`;
}

// A `!` command or a finished task starts a turn too, and the same files go with it.
async function objectionToTurn($, { index, agentId }) {
  if (index || agentId) return undefined;
  const isChecked = wasPrompted;
  wasPrompted = false;
  if (isChecked) return undefined;
  return (await ask($, { hook_event_name: "UserPromptSubmit", prompt: "" })).reason;
}

async function objectionToStep($, step) {
  if (!step.index) await setFlags($);
  const stop = await objectionToTurn($, step);
  if (stop || (isUnrestricted && seesAttachments)) return stop;
  return objectionToAdditions($, step.agentId);
}

async function setFlags($) {
  await $.env.set("SECRETGATE_PLUGIN", isActive && seesRows ? "1" : undefined);
  await $.env.set("SECRETGATE_PLUGIN_ATTACHMENTS", isActive && isUnrestricted ? "1" : undefined);
}

async function noteUnrestricted($, event, next) {
  isUnrestricted = true;
  await setFlags($);
  return next(event);
}

async function takeNote($, { door, message }) {
  const isAttachment = door === "attachment";
  const isNews = !seesRows || (isAttachment && !isUnrestricted);
  seesRows = true;
  seesAttachments ||= isAttachment;
  isUnrestricted ||= isAttachment;
  wasPrompted ||= door === "prompt" && !message.content.some(({ text }) => text?.[0] === "<");
  if (isNews) await setFlags($);
}

export function register(on) {
  on("session.start", async ($, event, next) => {
    // Where secretgate is missing we stay out of the way, and the settings hooks say so.
    isActive = await ask($, { hook_event_name: "Ping" }).then(
      () => true,
      () => false,
    );
    await setFlags($);
    isAlone = isActive && (await lacksSettingsHooks($));
    return next(event);
  });

  on("prompt.submit", async ($, event, next) => {
    if (!event.text.startsWith("<")) {
      for (const text of uncheckable) passed.add(text);
      uncheckable.clear();
    }
    isUnrestricted = false; // a policy can arrive in the middle of a session
    return next(event);
  });

  on("classic.SessionStart", noteUnrestricted);
  on("classic.UserPromptSubmit", noteUnrestricted);

  on("turn.step", async function* ($, step, next) {
    const stop = isActive && (await objectionToStep($, step).catch(() => COMPLAINT));
    if (!stop) return yield* next(step);
    yield { kind: "text", index: 0, text: stop };
    const { turnId, index } = step;
    return { turnId, index, answer: stop, toolUses: [], stopReason: "end_turn", usage: null };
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
    await takeNote($, row);
    const checked = needsCheck(row) ? await masked($, row) : row;
    for (const { type, id, name, input, tool_use_id } of row.message.content) {
      if (type === "tool_use") calls.set(id, { tool_name: name, tool_input: input });
      calls.delete(tool_use_id);
      rewritten.delete(tool_use_id);
    }
    return next(checked);
  }).catch(($, row, next) => next(needsCheck(row) ? withTexts(row, () => COMPLAINT) : row));
}
