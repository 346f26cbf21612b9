// A server over stdio with the quirk of one case, whose file is its argument. quirks.test.js says what a case holds.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const quirk = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const hello = { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'm', version: '1' } };
const tools = ['t', 'other'].map(name => ({ name, inputSchema: quirk.schema ?? { type: 'object' }, outputSchema: quirk.outputSchema }));
const echo = args => ({ result: { content: [{ type: 'text', text: JSON.stringify([args, process.env.X ?? null]) }] } });
const replies = {
  initialize: () => ({ result: { ...hello, ...quirk.hello } }),
  'tools/list': () => ({ result: { tools } }),
  'tools/call': params => quirk.reply ?? echo(params.arguments),
};
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined || !method) continue;
  const reply = replies[method]?.(params) ?? { error: { code: -32601, message: 'Method not found' } };
  const before = method === 'tools/call' ? (quirk.before ?? '').replaceAll('$ID', id) : '';
  console.log(before + JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
}
