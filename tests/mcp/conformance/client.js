// The client that the official conformance suite starts, with its server's URL as the last argument.
// It has fuelcell do what the scenario expects of a client.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const { FUELCELL, MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_CONTEXT = '{}' } = process.env;
const context = JSON.parse(MCP_CONFORMANCE_CONTEXT);

const callAll = `for (const tool of Object.values(tools.s ?? {})) {
  await tool(tool.name === 's:read_resource' ? { uri: 'file:///a%20b.txt' } : {}).catch(error => console.log(error.message));
}`;
const scripts = {
  tools_call: () => `await tools.s.add_numbers({ a: 1, b: 2 })`,
  'sse-retry': () => `await tools.s.test_reconnection()`,
  'http-custom-headers': () => `for (const call of ${JSON.stringify(context.toolCalls)}) await callTool('s:' + call.name, call.arguments)`,
  'http-invalid-tool-headers': () => `for (const tool of Object.values(tools.s)) await tool({ region: 'north', value: 'x' }).catch(() => {})`,
};

const folder = mkdtempSync(join(tmpdir(), 'fuelcell-'));
const servers = join(folder, 'servers.json');
writeFileSync(servers, JSON.stringify({ mcpServers: { s: { url: process.argv.at(-1) } } }));
const { status } = spawnSync(FUELCELL, ['run', '--mcp', servers, '-e', scripts[scenario]?.() ?? callAll], { stdio: ['ignore', 'inherit', 'inherit'] });
rmSync(folder, { recursive: true });
process.exit(status ?? 1);
