// Runs the script on stdin with two tools, and prints its report: node main.mjs [PREFIX]

import { text } from 'node:stream/consumers';

import { run } from './host.mjs';
import { stringify } from './json.mjs';

const tools = {
  'users:list': () => ['Alice', 'Bob', 'Charlie'].map((name) => ({ name, active: name !== 'Bob' })),
  'math:add': (/** @type {number[]} */ [a, b]) => a + b,
};
const report = await run(await text(process.stdin), tools, { prefix: process.argv[2] });
console.log(stringify(report));
process.exitCode = report.success ? 0 : 1;
