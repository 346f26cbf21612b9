// An MCP server with one tool, which adds a line to the file that it is given.
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const methods = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'effects', version: '1' } }),
  'tools/list': () => ({ tools: ['add', 'guarded'].map(name => ({ name, inputSchema: { type: 'object' } })) }),
  'tools/call': async ({ arguments: { line } }) => {
    await sleep(20);
    appendFileSync(process.argv[2], `${line}\n`);
    await sleep(20);
    return { content: [{ type: 'text', text: line }] };
  },
};

createInterface(process.stdin).on('line', async text => {
  const { id, method, params } = JSON.parse(text);
  if (id === undefined) return;
  const answer = method in methods ? { result: await methods[method](params) } : { error: { code: -32601, message: 'no such method' } };
  console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
});
