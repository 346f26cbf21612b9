import assert from 'node:assert/strict';
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { DatabaseSync } from 'node:sqlite';
import { describe } from 'node:test';
import { promisify } from 'node:util';
import { FUELCELL, folder } from '../mcp/harness.js';

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** A Postgres server of its own, which is stopped when this process ends. */
export async function startPostgres() {
  const [data, port] = [mkdtempSync(join(tmpdir(), 'fuelcell-postgres-')), await freePort()];
  // Postgres does not run as root.
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  if (user.uid) chownSync(data, user.uid, user.gid);
  const run = (program, ...args) => execFileSync(join(process.env.POSTGRES, program), args, { ...user, cwd: data, encoding: 'utf8' });
  const control = (...args) => run('pg_ctl', '-D', 'db', '-l', 'log', '-o', `-p ${port} -h 127.0.0.1 -k ''`, ...args);
  run('initdb', '-D', 'db', '-U', 'test', '-A', 'trust', '-E', 'UTF8', '--no-sync');
  control('start');
  process.on('exit', () => (control('stop', '-m', 'immediate'), rmSync(data, { recursive: true })));
  let count = 0;
  const create = () => {
    run('createdb', '-h', '127.0.0.1', '-p', String(port), '-U', 'test', `test${++count}`);
    return `postgres://test@127.0.0.1:${port}/test${count}`;
  };
  return { create, crash: () => control('restart', '-m', 'immediate') };
}

let postgres;
export const sqlite = async t => `sqlite:${join(folder(t), 'runs.db')}`;
export const sharedPostgres = async () => (await (postgres ??= startPostgres())).create();

/** Has `tests` declare its tests once for each kind of database. */
export function onEachDatabase(tests) {
  describe('SQLite', () => tests(sqlite));
  describe('Postgres', () => tests(sharedPostgres));
}

export const psql = database => [join(process.env.POSTGRES, 'psql'), ['-XAtq', '-v', 'ON_ERROR_STOP=1', database]];

/** Runs one statement on `database`, and gives the first value of its result as text. */
export function sql(database, statement) {
  if (!database.startsWith('sqlite:')) return execFileSync(...psql(database), { input: statement, encoding: 'utf8' }).trim();
  const file = new DatabaseSync(database.slice('sqlite:'.length), { timeout: 30_000 });
  const row = file.prepare(statement).get();
  file.close();
  return String(Object.values(row ?? {})[0] ?? '');
}

/** Runs a command on `database`. */
export const cli = (database, ...args) =>
  promisify(execFile)(FUELCELL, [...args, '--database', database], { env: { ...process.env, USER: 'operator' }, maxBuffer: Infinity })
    .then(output => ({ code: 0, ...output }), error => error);

export const cliJson = async (...args) => JSON.parse((await cli(...args, '--json')).stdout);
export const token = async (database, name, role = 'run') => (await cli(database, 'tokens', 'create', name, '--role', role)).stdout.trim();

/** The flags for some tools with canned replies, of which `mail:send` needs an approval. */
export function canned(t) {
  const file = join(folder(t), 'tools.json');
  writeFileSync(file, JSON.stringify({ 'mail:send': [{ result: 'sent' }], 'db:get': [{ result: 7 }], slow: [{ result: 'done', delayMs: 3_600_000 }] }));
  return ['--tools', file, '--ask', 'mail:*'];
}

export async function serve(t, database, flags = [], env = {}) {
  const listen = flags.includes('--listen') ? [] : ['--listen', '127.0.0.1:0'];
  const child = spawn(FUELCELL, ['serve', ...listen, '--database', database, ...flags], { env: { ...process.env, ...env } });
  const [exited, server] = [once(child, 'exit'), { pid: child.pid, log: '' }];
  child.stderr.on('data', text => (server.log += text));
  server.stop = async (signal = 'SIGKILL') => (child.kill(signal), (await exited)[0]);
  t.after(() => server.stop());
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), exited.then(() => [''])]);
  server.url = line.match(/http:\S+/)?.[0] ?? assert.fail(server.log);
  server.as = bearer => client(server.url, bearer);
  return server;
}

export function client(url, bearer) {
  const send = (path, body, headers = {}) =>
    fetch(url + path, { ...(body && { method: 'POST', body: JSON.stringify(body) }), headers: { authorization: `Bearer ${bearer}`, ...headers } });
  const json = async (...args) => {
    const response = await send(...args);
    return { http: response.status, ...(await response.json()) };
  };
  return {
    send,
    run: (code, fields, headers) => json('/v1/runs', { code, ...fields }, headers),
    rule: (id, ...rulings) => json(`/v1/runs/${id}/resume`, { rulings }),
    cancel: id => json(`/v1/runs/${id}/cancel`, {}),
    get: id => json(`/v1/runs/${id}`),
    list: (query = '') => json(`/v1/runs?${query}`),
  };
}

/** A server, with a client of each role. */
export async function team(t, open, flags = [], env = {}) {
  const database = await open(t);
  const tokens = { agent: await token(database, 'agent'), approver: await token(database, 'approver', 'approve') };
  const all = [...canned(t), ...flags];
  const server = await serve(t, database, all, env);
  return { database, tokens, server, flags: all, agent: server.as(tokens.agent), approver: server.as(tokens.approver) };
}

/** The server-sent events of a response, as they come. */
export async function* events(response) {
  let text = '';
  for await (const part of response.body.pipeThrough(new TextDecoderStream())) {
    const blocks = (text + part).split('\n\n');
    text = blocks.pop();
    for (const block of blocks) {
      const { id, event, data } = Object.fromEntries(block.split('\n').map(line => line.split(/: ?(.*)/s, 2)));
      if (data) yield { sseId: id, event, ...JSON.parse(data) };
    }
  }
}

export const approve = id => ({ id, action: 'approve' });
export const answer = (id, value) => ({ id, action: 'answer', value });
