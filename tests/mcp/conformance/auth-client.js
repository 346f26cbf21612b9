// The client for the suite's OAuth scenarios. Like a person, it runs a script, does what fuelcell
// says that it must, and tries again.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { advised, login, start } from '../person.js';

const MAX_LOGINS = 3;
const { MCP_CONFORMANCE_SCENARIO: scenario, MCP_CONFORMANCE_CONTEXT = '{}' } = process.env;
const { client_id: clientId, client_secret: clientSecret, issuer } = JSON.parse(MCP_CONFORMANCE_CONTEXT);
const oauth = {
  clientId,
  clientSecret,
  issuer,
  grantType: scenario.includes('client-credentials') ? 'client_credentials' : undefined,
  // The suite expects this as the client's id. Nothing fetches it.
  clientMetadataUrl: 'https://conformance-test.local/client-metadata.json',
};

const folder = mkdtempSync(join(tmpdir(), 'fuelcell-'));
const servers = join(folder, 'servers.json');
writeFileSync(servers, JSON.stringify({ mcpServers: { s: { url: process.argv.at(-1), oauth } } }));
const options = { env: { ...process.env, XDG_STATE_HOME: folder } };

let ran;
for (let logins = 0; ; logins++) {
  ran = await start(['run', '--mcp', servers, '-e', `await callTool('s:test-tool')`], options).ended;
  console.error(ran.stderr);
  const command = ran.status !== 0 && logins < MAX_LOGINS && advised(ran.stderr);
  if (!command) break;
  ran = await login(command, options);
  console.error(ran.stderr);
  if (ran.status !== 0) break;
}
rmSync(folder, { recursive: true });
process.exit(ran.status);
