import assert from 'node:assert/strict';
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Client as LatestClient, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';

export const FUELCELL = process.env.FUELCELL;
export const CLIENT_INFO = { name: 'test', version: '1' };

export const node = (file, ...args) => ({
  command: process.execPath,
  args: [new URL(file, import.meta.url).pathname, ...args],
});
export const filesystem = folder => node('node_modules/@modelcontextprotocol/server-filesystem/dist/index.js', folder);
export const everything = node('node_modules/@modelcontextprotocol/server-everything/dist/index.js');
export const memory = node('node_modules/@modelcontextprotocol/server-memory/dist/index.js');
export const python = (name, ...args) => ({ command: new URL('target/python/bin/python', import.meta.url).pathname, args: ['-m', name, ...args] });
export const echo = node('servers/echo.js');
export const unruly = node('servers/unruly.js');

/** Starts one of the HTTP servers in ./servers. */
export async function listen(t, name, env = {}) {
  const { command, args } = node(`servers/${name}.js`);
  const child = spawn(command, args, { env });
  t.after(() => child.kill());
  return { child, origin: `http://127.0.0.1:${Number((await once(child.stdout, 'data'))[0])}` };
}

export function folder(t) {
  const path = realpathSync(mkdtempSync(join(tmpdir(), 'fuelcell-')));
  t.after(() => rmSync(path, { recursive: true }));
  return path;
}

export function configure(t, mcpServers) {
  const file = join(folder(t), 'servers.json');
  writeFileSync(file, JSON.stringify({ mcpServers }));
  return file;
}

export const cli = (...args) => spawnSync(FUELCELL, args, { encoding: 'utf8', input: '' });

/** A client of any server. It can ask the person if `answer` is given. */
export async function connect(t, server, answer) {
  const client = new Client(CLIENT_INFO, { capabilities: answer ? { elicitation: {} } : {} });
  if (answer) client.setRequestHandler(ElicitRequestSchema, ({ params }, extra) => answer(params.message, extra));
  const transport = new StdioClientTransport({ ...server, stderr: 'pipe' });
  const session = { client, transport, stderr: '' };
  transport.stderr.on('data', text => (session.stderr += text));
  t.after(() => client.close());
  await client.connect(transport);
  return session;
}

/** A client of one version of the protocol, over HTTP. */
export async function connectHttp(t, url, token, version, answer) {
  const negotiation = version >= '2026-07-28' && { versionNegotiation: { mode: { pin: version } } };
  const client = new LatestClient(CLIENT_INFO, { capabilities: { elicitation: { form: {} } }, ...negotiation });
  if (answer) client.setRequestHandler('elicitation/create', answer);
  t.after(() => client.close());
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { authorization: `Bearer ${token}` } } }));
  return client;
}

export const reply = ({ content: [{ text }, ...images], isError }) => ({ ...(text.startsWith('{') && JSON.parse(text)), text, images, isError });

/** `fuelcell mcp` in front of `servers`, which may be the path of their file. */
export async function serve(t, servers, { flags = [], env = {}, answer } = {}) {
  const args = ['mcp', '--mcp', typeof servers === 'string' ? servers : configure(t, servers), ...flags];
  const { XDG_CACHE_HOME = '' } = process.env;
  const state = { XDG_CACHE_HOME, XDG_STATE_HOME: folder(t), ...env };
  const session = await connect(t, { command: FUELCELL, args, env: state }, answer);
  const call = (name, args, options) => session.client.callTool({ name, arguments: args }, undefined, options);
  session.search = async query => (await call('search_tools', { query })).content[0].text;
  session.run = async (code, options) => reply(await call('run_script', { code }, options));
  session.result = async args => reply(await call('get_result', args));
  session.runs = async (...words) => (await promisify(execFile)(FUELCELL, ['runs', ...words], { env: state })).stdout;
  session.value = async code => {
    const result = await session.run(code);
    assert.ok(!result.isError, result.text);
    return result.value;
  };
  return session;
}

export async function until(condition) {
  for (let tries = 0; tries < 1500; tries++) {
    const met = await condition();
    if (met) return met;
    await sleep(20);
  }
  assert.fail(`never came true: ${condition}`);
}
