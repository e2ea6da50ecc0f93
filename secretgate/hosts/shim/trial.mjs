// Loads an installed shim with no host around it, for `doctor` and the benchmarks.
// Its arguments are the shim and the host's stand_in.mjs. Each line of input is a tool's event, or a
// command line to compare with. Each line of output has what the model would get, and the time.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

// By its own name, Node might take the shim for CommonJS, which no host does.
const [shimPath, standInPath] = process.argv.slice(-2);
const asModule = `data:text/javascript;base64,${readFileSync(shimPath, "base64")}`;
const shim = await import(process.versions.bun ? shimPath : asModule);
const standIn = await import(pathToFileURL(standInPath).href);
let play;
for await (const line of createInterface({ input: process.stdin })) {
  const event = JSON.parse(line);
  if (!event.argv) play ??= await standIn.load(shim, event.cwd);
  const started = performance.now();
  const text = event.argv
    ? String(spawnSync(event.argv[0], event.argv.slice(1)).stdout)
    : await play(event);
  console.log(JSON.stringify({ text, seconds: (performance.now() - started) / 1000 }));
}
