// Records what Node gives for each case, as the case's expected `value` and `console`.
//
//     node record.mjs CASES.jsonl...
//
// Use Node 24. A case needs only an `id` and `code`, the body of an async function; other fields are kept.
// `timeZone` is the zone that it runs in.
// `console` is recorded if the case prints or already has the field, with the stack frames of errors left out.

import { Console } from "node:console";
import { readFileSync, writeFileSync } from "node:fs";
import { Writable } from "node:stream";

const AsyncFunction = (async () => {}).constructor;

// Every error gets the same single frame, which is then easy to take out of what is printed.
const STACK_FRAME = /\n +at <frame>/g;
Error.prepareStackTrace = (error) => `${Error.prototype.toString.call(error)}\n    at <frame>`;

async function record(testCase) {
  process.env.TZ = testCase.timeZone ?? "UTC";
  const lines = [];
  const output = new Writable({
    write(chunk, _encoding, done) {
      lines.push(String(chunk).slice(0, -1).replace(STACK_FRAME, ""));
      done();
    },
  });
  const value = await new AsyncFunction("console", testCase.code)(new Console(output));
  const printed = lines.length > 0 || "console" in testCase;
  return { ...testCase, value: value ?? null, ...(printed && { console: lines }) };
}

for (const path of process.argv.slice(2)) {
  let recorded = "";
  for (const line of readFileSync(path, "utf8").split("\n")) {
    if (line.trim() === "") continue;
    const testCase = JSON.parse(line);
    try {
      recorded += JSON.stringify(await record(testCase)) + "\n";
    } catch (cause) {
      throw new Error(`${path}: case ${testCase.id} failed`, { cause });
    }
  }
  writeFileSync(path, recorded);
}
