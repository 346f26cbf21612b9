// The MCP server that has the tools of a case, for `fuelcell mcp` and `fuelcell serve`.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const { tools } = JSON.parse(readFileSync(process.argv[2]));
const methods = {
  initialize: () => ({ protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'shop', version: '1' } }),
  'tools/list': () => ({ tools: tools.map(tool => ({ ...tool, result: undefined })) }),
  'tools/call': ({ name }) => ({ content: [{ type: 'text', text: JSON.stringify(tools.find(tool => tool.name === name).result) }] }),
};

createInterface(process.stdin).on('line', line => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: methods[method]?.(params) ?? {} }));
});
