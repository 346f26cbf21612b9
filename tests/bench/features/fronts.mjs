// The fronts that Node can drive. Each gives `run(feature, code)` for a script's value, `search(query)`, and `close()`.
import { equal } from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const HELLO = { protocolVersion: '2025-11-25', capabilities: { elicitation: {} }, clientInfo: { name: 'bench', version: '1' } };

export function node({ tools, folder }) {
  const { Agent, Sandbox } = createRequire(join(import.meta.dirname, '../../../host/node/package.json'))('fuelcell');
  const entries = tools.map(({ name, result, ...tool }) => [`shop:${name}`, { ...tool, execute: async () => result }]);
  const sandbox = new Sandbox({ tools: Object.fromEntries(entries), ask: ['shop:refund'] });
  const agent = new Agent(sandbox);
  let [state, journals] = [undefined, 0];
  const options = {
    state: () => ({ state }),
    journal: () => ({ journalFile: join(folder, `node-${journals++}.journal`) }),
    ruling: () => ({ attend: async pending => ({ approve: [pending[0].id] }) }),
  };
  return {
    async run(feature, code) {
      const report = await sandbox.run(code, options[feature]?.());
      state = report.state ?? state;
      return report.value;
    },
    search: async query => (await agent.call('search_tools', { query })).text,
    close: () => sandbox.close(),
  };
}

/** Starts a server whose tools are those of shop.mjs. Gives the lines of its output too. */
function startServer({ fuelcell, folder, file }, ...command) {
  const servers = join(folder, 'servers.json');
  writeFileSync(servers, JSON.stringify({ mcpServers: { shop: { command: process.execPath, args: [join(import.meta.dirname, 'shop.mjs'), file] } } }));
  const child = spawn(fuelcell, [...command, '--mcp', servers, '--trust', 'shop:*', '--ask', 'shop:refund'], { stdio: ['pipe', 'pipe', 'inherit'] });
  return { input: child.stdin, lines: createInterface(child.stdout), close: () => (child.kill(), once(child, 'exit')) };
}

export async function mcp(given) {
  const { input, lines, close } = startServer(given, 'mcp', '--database', `sqlite:${join(given.folder, 'mcp.db')}`);
  const send = message => input.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  let [lastId, waiting] = [0, undefined];
  lines.on('line', line => {
    const { id, method, result, error } = JSON.parse(line);
    if (method === 'elicitation/create') send({ id, result: { action: 'accept', content: { decision: 'once' } } });
    else if (!method && error) waiting.reject(new Error(error.message));
    else if (!method) waiting.resolve(result);
  });
  const ask = (method, params) => (send({ id: ++lastId, method, params }), (waiting = Promise.withResolvers()).promise);
  const call = async (name, args) => (await ask('tools/call', { name, arguments: args })).content[0].text;
  await ask('initialize', HELLO);
  send({ method: 'notifications/initialized' });
  return {
    run: async (_, code) => JSON.parse(await call('run_script', { code })).value,
    search: query => call('search_tools', { query }),
    close,
  };
}

export async function http(given) {
  const database = ['--database', `sqlite:${join(given.folder, 'http.db')}`];
  const token = execFileSync(given.fuelcell, ['tokens', 'create', 'bench', '--role', 'approve', ...database], { stdio: 'pipe' });
  const { lines, close } = startServer(given, 'serve', '--listen', '127.0.0.1:0', ...database);
  const [url] = (await once(lines, 'line'))[0].match(/http:\S+/);
  async function post(path, body, headers) {
    const sent = request(url + path, { method: 'POST', headers: { authorization: `Bearer ${String(token).trim()}`, ...headers } });
    const [response] = await once(sent.end(JSON.stringify(body)), 'response');
    const text = Buffer.concat(await response.toArray()).toString();
    equal(Math.floor(response.statusCode / 100), 2, text);
    return { text, headers: response.headers };
  }

  // Only `/mcp` has a search.
  const headers = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
  const rpc = message => post('/mcp', { jsonrpc: '2.0', ...message }, headers);
  let id = 0;
  headers['mcp-session-id'] = (await rpc({ id, method: 'initialize', params: HELLO })).headers['mcp-session-id'];
  await rpc({ method: 'notifications/initialized' });
  return {
    async run(feature, code) {
      const session = ['setup', 'state'].includes(feature) ? 'bench' : undefined;
      const report = JSON.parse((await post('/v1/runs', { code, session })).text);
      if (feature !== 'ruling') return report.value;
      const rulings = [{ id: report.pending[0].id, action: 'approve' }];
      return JSON.parse((await post(`/v1/runs/${report.runId}/resume`, { rulings })).text).value;
    },
    search: async query => (await rpc({ id: ++id, method: 'tools/call', params: { name: 'search_tools', arguments: { query } } })).text,
    close,
  };
}
