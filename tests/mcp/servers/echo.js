// A server over stdio that shows its settings, gives back what it is sent, and counts its writes.
import { createInterface } from 'node:readline';

const readOnly = { readOnlyHint: true };
const tools = [
  { name: 'echo', annotations: readOnly, inputSchema: { properties: { db: { enum: [process.env.DB ?? 'none'] } } } },
  { name: 'env', annotations: readOnly },
  { name: 'fail', annotations: readOnly },
  { name: 'write' },
];
const text = text => [{ type: 'text', text }];
let writes = 0;
const calls = {
  echo: args => ({ structuredContent: args }),
  env: () => ({ content: text(`TOKEN=${process.env.TOKEN}\nPORT=80\n`) }),
  fail: args => ({ content: text(args.message), isError: true }),
  write: () => ({ structuredContent: { writes: ++writes } }),
};
const results = {
  initialize: () => ({ protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'echo', version: '1' } }),
  'tools/list': () => ({ tools }),
  'tools/call': params => calls[params.name](params.arguments),
};
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: results[method](params) }));
}
