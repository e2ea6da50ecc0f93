import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";

const TIMEOUT_MS = 30_000; // past the hook's own deadline
const MOST_CONVERSATIONS = 32;
const WITHHELD = "The tool ran, but its output is withheld. ";
const REPLY_KEYS = ["deny", "ask", "input", "output", "texts", "note", "message"];
const CANNOT_START = [126, 127];
const NEWLINE = 10;

function onPath(name) {
  const file = process.platform === "win32" ? `${name}.exe` : name;
  const folders = (process.env.PATH ?? "").split(delimiter).filter(isAbsolute);
  return folders.map((folder) => join(folder, file)).find((path) => existsSync(path));
}

// The command lines to try, in order. None for a teammate who has no secretgate.
function findCommands() {
  const [program, ...words] = COMMAND;
  if (isAbsolute(program)) return [COMMAND];
  const [full, quick] = [onPath(program), onPath(`${program}-hook`)];
  return full ? [[quick, ...words.slice(1)], [full, ...words]].filter(([path]) => path) : [];
}

// Each starts a program, and gives the functions that send it all its input and that kill it.
function startInNode([program, ...words], onOutput, onEnd) {
  const child = spawn(program, words, { stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
  child.on("error", () => onEnd(CANNOT_START[0])).on("close", onEnd);
  child.stdout.on("data", onOutput);
  child.stdin.on("error", () => {});
  return { send: (input) => child.stdin.end(input), kill: () => child.kill("SIGKILL") };
}

// Bun's copy of Node's interface adds a twentieth to a call.
function startInBun(command, onOutput, onEnd) {
  const child = Bun.spawn(command, { stdio: ["pipe", "pipe", "ignore"], windowsHide: true });
  const read = async () => {
    for await (const chunk of child.stdout) onOutput(chunk);
    return child.exited;
  };
  read().then(onEnd, onEnd);
  const send = (input) => Promise.allSettled([child.stdin.write(input), child.stdin.end()]);
  return { send, kill: () => child.kill("SIGKILL") };
}

// A reply is one line. There is no need to wait while the hook writes its log and exits.
function run(command, payload) {
  return new Promise((resolve) => {
    const chunks = [];
    let child;
    const timer = setTimeout(() => (child.kill(), finish({})), TIMEOUT_MS);
    const finish = (outcome) => (clearTimeout(timer), resolve(outcome));
    const onEnd = (status) => finish({ cannotStart: CANNOT_START.includes(status) });
    const onOutput = (chunk) => {
      chunks.push(chunk);
      if (chunk.includes(NEWLINE)) finish({ line: Buffer.concat(chunks).toString() });
    };
    try {
      child = (process.versions.bun ? startInBun : startInNode)(command, onOutput, onEnd);
      child.send(JSON.stringify(payload)); // while Python starts
    } catch {
      child?.kill();
      if (!child) finish({ cannotStart: true });
    }
  });
}

let commands = [];
let hasWarned = false;

// The hook's reply. Whatever goes wrong becomes a refusal.
async function callHook(payload) {
  try {
    if (!commands.length) commands = findCommands();
    if (!commands.length) return hasWarned ? {} : ((hasWarned = true), { message: NOT_ON_PATH });
    for (const command of commands) {
      const { line, cannotStart } = await run(command, payload);
      if (cannotStart) continue;
      const reply = JSON.parse(line);
      const isOurs = Object.keys(reply).every((key) => REPLY_KEYS.includes(key));
      if (isOurs && reply.constructor === Object) return reply;
      break;
    }
  } catch {}
  return { deny: COMPLAINT, message: COMPLAINT };
}

// For each conversation, what its texts became when they were checked. The hosts hand over the
// whole history on every turn, and this way the hook sees each text once.
const checked = new Map();

class Conversation {
  // `tell` shows a message to the user alone.
  constructor(id, cwd, tell) {
    this.common = { session_id: id, cwd };
    this.tell = tell;
    this.checked = checked.get(id) ?? new Map([["", ""]]);
    checked.delete(id);
    checked.set(id, this.checked);
    if (checked.size > MOST_CONVERSATIONS) checked.delete(checked.keys().next().value);
  }

  async ask(event, fields) {
    const reply = await callHook({ hook_event_name: event, ...this.common, ...fields });
    try {
      if (reply.message) this.tell(reply.message);
    } catch {} // the reply counts, even with no screen to show it on
    return reply;
  }

  // Take note of a text that the hook has passed or masked.
  passed(text) {
    this.checked.set(text, text);
    return text;
  }

  // `rewrite(change)` must put each text of the history through `change`. It is called twice: to
  // find the new texts, and to replace them. One that could not be checked is withheld.
  async maskHistory(rewrite) {
    const found = new Set();
    rewrite((text) => (this.checked.has(text) || found.add(text), text));
    const texts = [...found];
    const reply = texts.length ? await this.ask("History", { texts }) : {};
    if (!reply.deny) texts.forEach((text, n) => this.checked.set(text, (reply.texts ?? texts)[n]));
    return rewrite((text) => this.checked.get(text) ?? `This text is withheld. ${reply.deny}`);
  }
}
