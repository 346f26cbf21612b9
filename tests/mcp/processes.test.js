import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { FUELCELL, cli, configure, folder, serve, unruly, until } from './harness.js';

const PID = `(await callTool('unruly:pid')).pid`;
/** Behind a launcher that stays, as `npx` does. */
const launched = ({ command, args }) => ({ command: 'sh', args: ['-c', '"$@"; true', 'sh', command, ...args] });

function isRunning(pid) {
  const { stdout, error } = spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' });
  assert.ifError(error);
  return /^\s*[^Z\s]/.test(stdout);
}

test('a server that dies is restarted for the next call, and no call is sent twice', async t => {
  const LOG = join(folder(t), 'log');
  const { value } = await serve(t, { unruly: { ...unruly, env: { LOG } } });
  const [before, message, after] = await value(`[${PID}, await callTool('unruly:die').catch(error => error.message), ${PID}]`);
  assert.notEqual(before, after);
  assert.match(message, /`unruly`.*may have taken effect/);
  assert.equal(readFileSync(LOG, 'utf8'), 'die\n');
});

test('servers that cannot start are named, and the others go on', async t => {
  const session = await serve(t, {
    unruly,
    absent: { command: 'no-such-program' },
    old: { type: 'sse', url: 'http://127.0.0.1/sse' },
    unset: { command: '${NO_SUCH_VARIABLE}' },
    quitter: { command: 'sh', args: ['-c', 'echo "bad token $TOKEN" >&2'], env: { TOKEN: 'abc-1234567' } },
  });
  assert.ok(await session.value(PID));
  const { warnings } = await session.run(`await callTool('absent:anything')`);
  for (const reason of [/`absent`.*cannot be run/, /`old`.*"sse"/, /`unset`.*NO_SUCH_VARIABLE/, /`quitter`.*stopped/]) {
    assert.match(warnings.join('\n'), reason);
    await until(() => reason.test(session.stderr));
  }
  assert.match(session.stderr, /bad token \[redacted by fuelcell\]/);
});

test('a file may list fuelcell itself', async t => {
  const file = join(folder(t), 'servers.json');
  const itself = { command: FUELCELL, args: ['mcp', '--mcp', file] };
  writeFileSync(file, `\ufeff${JSON.stringify({ mcpServers: { itself, wrapped: launched(itself), unruly } })}\r\n`);
  const { search } = await serve(t, file);
  assert.doesNotMatch(await search(''), /itself/);
  const [description, signature] = (await search('wrapped:run_script')).split('\n');
  assert.match(signature, /wrapped:run_script/);
  assert.doesNotMatch(description, /unruly|wrapped|search_tools/);
});

for (const ending of ['closed input', 'SIGINT', 'SIGTERM', 'SIGKILL']) {
  test(`no process outlives fuelcell after ${ending}`, async t => {
    const child = spawn(FUELCELL, ['mcp', '--mcp', configure(t, { unruly: launched(unruly) })]);
    t.after(() => child.kill());
    const request = async (method, params) => {
      child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: method, method, params })}\n`);
      return JSON.parse((await once(child.stdout, 'data'))[0]).result;
    };
    await request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } });
    child.stdin.write('{"jsonrpc":"2.0","method":"notifications/initialized"}\n');
    const { content } = await request('tools/call', { name: 'run_script', arguments: { code: PID } });
    const pid = JSON.parse(content[0].text).value;
    assert.ok(isRunning(pid));
    if (ending === 'closed input') child.stdin.end();
    else child.kill(ending);
    await once(child, 'exit');
    await until(() => !isRunning(pid));
  });
}

test('no process outlives `fuelcell run`', async t => {
  const { value } = JSON.parse(cli('run', '--json', '-e', PID, '--mcp', configure(t, { unruly: launched(unruly) })).stdout);
  assert.equal(typeof value, 'number');
  await until(() => !isRunning(value));
});
