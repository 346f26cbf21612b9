// Runs batch requests on Node itself, for `record`, and prints each one's value and console lines.

import { Console } from "node:console";
import { Writable } from "node:stream";
import { text } from "node:stream/consumers";

const AsyncFunction = (async () => {}).constructor;

// Every error gets the same single frame, which is then easy to take out of what is printed.
const STACK_FRAME = /\n +at <frame>/g;
Error.prepareStackTrace = (error) => `${Error.prototype.toString.call(error)}\n    at <frame>`;

async function run({ id, code, timeZone = "UTC" }) {
  process.env.TZ = timeZone;
  const lines = [];
  const output = new Writable({
    write(chunk, _encoding, done) {
      lines.push(String(chunk).slice(0, -1).replace(STACK_FRAME, ""));
      done();
    },
  });
  const value = await new AsyncFunction("console", code)(new Console(output));
  return { id, value: value ?? null, console: lines };
}

for (const line of (await text(process.stdin)).split("\n").filter(Boolean)) {
  await run(JSON.parse(line)).then((report) => console.log(JSON.stringify(report)), console.error);
}
