#!/usr/bin/env node
// Plays `fuelcell batch` through the installed Node package, for tests/corpus/check. Canned tools become functions.
import { text as readAll } from 'node:stream/consumers';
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

const sandbox = new Sandbox();
for (const line of (await readAll(process.stdin)).split('\n').filter(Boolean)) {
  const { id, code, tools: replies, ...options } = JSON.parse(line, exactly);
  const tools = replies && Object.fromEntries(Object.entries(replies).map(([name, it]) => [name, canned(it)]));
  const { value, error, console: lines, stats, state, warnings } = await sandbox.run(code, { tools, ...options });
  console.log(text({ id, value, error, console: lines, stats, state, warnings }));
}
