// Runs groups of programs, each group as one script, in Node and in the engine under test.

import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

const HARNESS = readFileSync(new URL("harness.js", import.meta.url), "utf8");
// Fuel ends a script that runs too long, so the results do not depend on the machine's load.
const LIMITS = { timeoutMs: 3_600_000, maxCodeLength: 1_000_000, maxMemoryBytes: 16 << 20 };
const AsyncFunction = (async () => {}).constructor;

process.env.TZ = "UTC";
// A program may drop a rejected promise. What it logs is compared all the same.
process.on("unhandledRejection", () => {});

/** Only the last round is compared. The others make the guest translate the programs. */
export function scriptOf(sources, rounds) {
  // The parentheses have V8 compile a function at once, and not parse it twice.
  const programs = sources.map((source) => `(async function (log, pause) {\n${source}\n})`);
  return `${HARNESS}\nawait runAll([${programs.join(",\n")}], ${rounds});`;
}

/** What each of a script's programs logs in Node. */
export async function inNode(script) {
  let printed;
  await new AsyncFunction("console", script)({ log: (text) => (printed = text) });
  return JSON.parse(printed);
}

/** For each script, what its programs log under `binary batch`, or the Error that ended it. */
export function inBatch(binary, scripts) {
  const input = scripts.map((code, id) => `${JSON.stringify({ id, code, limits: LIMITS })}\n`).join("");
  const batch = spawnSync(binary, ["batch", "--jobs", "1"], { input, encoding: "utf8", maxBuffer: Infinity });
  if (batch.error && batch.error.code !== "EPIPE") throw batch.error;
  const results = batch.stdout.split("\n").slice(0, -1).map((line) => {
    const { console: [printed], error } = JSON.parse(line);
    // A dropped rejection is a SCRIPT_ERROR, once the script has printed.
    const isWhole = printed && (!error || error.code === "SCRIPT_ERROR");
    return isWhole ? JSON.parse(printed.text) : new Error(`${error?.code}: ${error?.message}`);
  });
  if (results.length === scripts.length) return results;
  const crash = new Error(`${binary} ended with ${batch.signal ?? batch.status}\n${batch.stderr.slice(0, 3000)}`);
  const rest = scripts.slice(results.length + 1);
  return [...results, crash, ...(rest.length > 0 ? inBatch(binary, rest) : [])];
}
