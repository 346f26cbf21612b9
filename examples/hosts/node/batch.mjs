#!/usr/bin/env node
// Answers the lines of `fuelcell batch`, so that tests/corpus/check can test this host.

import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';

import { ToolError, run } from './host.mjs';
import { parse, stringify } from './json.mjs';

/** @param {{args?: unknown, result?: unknown, error?: string, delayMs?: number}[]} replies */
const canned = (replies) => async (/** @type {unknown} */ args) => {
  const reply = replies.find((reply) => !('args' in reply) || isDeepStrictEqual(reply.args, args));
  if (!reply) throw new Error('no canned reply matches');
  if (reply.delayMs) await setTimeout(reply.delayMs, undefined, { ref: false });
  if (reply.error !== undefined) throw new ToolError(reply.error);
  return reply.result;
};

for (const line of (await text(process.stdin)).split('\n').filter(Boolean)) {
  const { id, code, tools = {}, ...options } = parse(line);
  const handlers = Object.entries(tools).map(([name, replies]) => [name, canned(replies)]);
  console.log(stringify({ id, ...(await run(code, Object.fromEntries(handlers), options)) }));
}
