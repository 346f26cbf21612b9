// A server over stdio whose tools show how it was started. `wait` answers once the file `until` exists.
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const tools = ['show', 'wait', 'drop'].map(name => ({ name, inputSchema: { type: 'object' }, annotations: { readOnlyHint: name !== 'drop' } }));
const results = {
  initialize: () => ({ protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'mirror', version: '1' } }),
  'tools/list': () => ({ tools }),
  async 'tools/call'({ arguments: { until } = {} }) {
    while (until && !existsSync(until)) await sleep(10);
    return { content: [], structuredContent: { args: process.argv.slice(2), env: process.env, cwd: process.cwd(), pid: process.pid } };
  },
};
createInterface(process.stdin)
  .on('close', () => process.exit())
  .on('line', async line => {
    const { id, method, params } = JSON.parse(line);
    if (id === undefined) return;
    const result = await results[method]?.(params);
    console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'Method not found' } }) }));
  });
