// A server that dies on request, and otherwise ignores both SIGTERM and the end of its input.
import { appendFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';

process.on('SIGTERM', () => {});
setTimeout(() => process.exit(), 120_000);

const server = new McpServer({ name: 'unruly', version: '1' });
const tool = (name, handler) => server.registerTool(name, { annotations: { readOnlyHint: true } }, handler);
tool('pid', () => ({ content: [], structuredContent: { pid: process.pid } }));
tool('die', () => {
  appendFileSync(process.env.LOG, 'die\n');
  process.exit(1);
});
await server.connect(new StdioServerTransport());
