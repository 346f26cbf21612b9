// Runs the cases of tests/corpus through the installed Node package, with their tools as functions.
//
//   node corpus.mjs CASES.jsonl...
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { Sandbox, ToolError } from 'fuelcell';

const exactly = (_, value, { source }) => (/^-?\d+$/.test(source) && !Number.isSafeInteger(value) ? BigInt(source) : value);
const text = value => JSON.stringify(value, (_, it) => (typeof it === 'bigint' ? JSON.rawJSON(String(it)) : it));

const canned = replies => async (args, call) => {
  const reply = replies.find(it => !('args' in it) || isDeepStrictEqual(it.args, args));
  if (!reply) throw new ToolError(`\`${call.tool}\` has no canned reply for ${text(args)}`);
  if (reply.delayMs) await sleep(reply.delayMs, 0, { signal: call.signal });
  if (reply.error !== undefined) throw new ToolError(reply.error);
  return reply.result;
};

function fault(expected, { value, error, console, stats, state, warnings }) {
  if (![expected.error].flat().includes(error?.code)) return `got ${text(error ?? value)}`;
  if (expected.warning && !warnings.some(it => it.message.includes(expected.warning))) return `warnings: ${text(warnings)}`;
  const seen = { value, console: console.map(line => line.text), toolCalls: stats.toolCallCount, line: error?.line, stateAfter: state };
  const wrong = Object.keys(seen).find(name => name in expected && text(expected[name]) !== text(seen[name] ?? null));
  return wrong && `${wrong}: expected ${text(expected[wrong])}, got ${text(seen[wrong])}`;
}

const sandbox = new Sandbox();
const cases = process.argv.slice(2).flatMap(file => readFileSync(file, 'utf8').trim().split('\n'));
let right = 0;
for (const it of cases.map(line => JSON.parse(line, exactly))) {
  const { level, limits, state, timeZone } = it;
  const code = Array.isArray(it.code) ? it.code.map(([part, repeats]) => part.repeat(repeats)).join('') : it.code;
  const tools = it.tools && Object.fromEntries(Object.entries(it.tools).map(([name, replies]) => [name, canned(replies)]));
  const found = await sandbox.run(code, { tools, level, limits, state, timeZone }).then(report => fault(it, report), String);
  if (found) console.log(`${it.id}: ${found.slice(0, 300)}`);
  else right++;
}
console.log(`${right} of ${cases.length} right`);
process.exitCode = Number(right === 0 || right < cases.length);
