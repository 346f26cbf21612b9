// What a call's outcome and the warnings say when a server stops, restarts or cannot be reached.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { CLIENT_INFO, FUELCELL, cli, configure, echo, folder, listen, serve, unruly, until } from './harness.js';

const COUNT = '(await tools.shop.count()).count';
const RESTARTED = /`(shop|unruly|echo)` was restarted/;

async function shop(t, env = {}) {
  const LOG = join(folder(t), 'log');
  let { child, origin } = await listen(t, 'shop', { LOG, ...env });
  const session = await serve(t, { shop: { url: origin } });
  const stop = () => (child.kill('SIGKILL'), once(child, 'exit'));
  const start = async () => ({ child } = await listen(t, 'shop', { LOG, PORT: new URL(origin).port, ...env }));
  return { ...session, LOG, origin, stop, start };
}

for (const comesBack of [true, false]) {
  test(`a call is in doubt if its server stops under it, and ${comesBack ? 'comes back' : 'stays down'}`, async t => {
    const { run, LOG, stop, start } = await shop(t);
    const charge = run('await tools.shop.charge()');
    await until(() => existsSync(LOG));
    await stop();
    if (comesBack) await start();
    const { error, calls } = await charge;
    assert.deepEqual([error.code, calls], ['TOOL_ERROR', [{ tool: 'shop:charge', args: {}, outcome: 'unknown' }]]);
    assert.match(error.help, /find out whether the call took effect/);

    const next = await run(COUNT);
    if (comesBack) assert.equal(next.value, 1);
    else assert.deepEqual([next.calls, /Connection refused/.test(next.error.message)], [undefined, true], next.text);
    assert.equal(readFileSync(LOG, 'utf8'), 'charged\n');
  });
}

for (const LOST of [404, 400]) {
  test(`a call that gets ${LOST} for its session is sent in a new one, with a warning`, async t => {
    const { run, stop, start } = await shop(t, { LOST });
    assert.equal((await run(COUNT)).text, '{"value":1}');
    await stop();
    await start();
    const { value, warnings } = await run(`await Promise.all([0, 1, 2].map(async () => ${COUNT}))`);
    assert.deepEqual(value.sort(), [1, 2, 3]);
    assert.match(warnings.join(), RESTARTED);
    assert.equal((await run(COUNT)).text, '{"value":4}');
  });
}

test('a server keeps its session through failures', async t => {
  const { run } = await shop(t);
  const { value, warnings } = await run(`await tools.shop.count(); await tools.shop.outage();
    for (let n = 0; n < 3; n++) await tools.shop.count().catch(() => {});
    ${COUNT}`);
  assert.deepEqual([value, warnings], [2, undefined]);
});

test("a tool's failure that speaks of a session is not sent again, and ends no session", async t => {
  const { run, LOG } = await shop(t);
  const { value, warnings } = await run(`await tools.shop.count();
    for (const failWith of [400, 403, 500]) await tools.shop.charge({ failWith }).catch(() => {});
    ${COUNT}`);
  assert.deepEqual([value, warnings, readFileSync(LOG, 'utf8')], [2, undefined, 'charged\n'.repeat(3)]);
});

test('a run is warned of a restart under it, and of one by a resume', async t => {
  const { run } = await serve(t, { unruly: { ...unruly, env: { LOG: join(folder(t), 'log') } } });
  assert.match((await run('await tools.unruly.die().catch(() => {}); await tools.unruly.pid()')).warnings.join(), RESTARTED);

  const mcp = ['--json', '--mcp', configure(t, { echo })];
  const resumed = script => {
    const journal = join(folder(t), 'journal');
    assert.deepEqual(JSON.parse(cli('run', '-e', script, '--ask', 'echo:write', '--journal', journal, ...mcp).stdout).warnings, []);
    const { success, warnings } = JSON.parse(cli('resume', journal, '--approve-all', ...mcp).stdout);
    assert.ok(success);
    return warnings.map(it => it.code);
  };
  assert.deepEqual(resumed('await tools.echo.echo(); await tools.echo.write()'), ['SERVER_RESTARTED']);
  assert.deepEqual(resumed('await tools.echo.write()'), []);
});

test('a call carries its key, and the trace of the client or the parent process', async t => {
  const trace = { traceparent: `00-${'ab'.repeat(16)}-${'cd'.repeat(8)}-01`, tracestate: 'a=b' };
  const { client, origin } = await shop(t);
  const { content } = await client.callTool({ name: 'run_script', arguments: { code: 'await tools.shop.meta()' }, _meta: trace });
  assert.partialDeepStrictEqual(JSON.parse(content[0].text).value, trace);

  const args = ['run', '--json', '-e', 'await tools.shop.meta()', '--mcp', configure(t, { shop: { url: origin } })];
  const env = { ...process.env, TRACEPARENT: trace.traceparent, TRACESTATE: trace.tracestate };
  const { value, runId } = JSON.parse(spawnSync(FUELCELL, args, { env, encoding: 'utf8' }).stdout);
  assert.partialDeepStrictEqual(value, { ...trace, 'fuelcell/idempotencyKey': `${runId}-0` });
});

test('a server that never answers holds up no run that does not call it', async t => {
  const servers = configure(t, { echo, silent: { command: 'sleep', args: ['100'] } });
  const script = '(await tools.echo.echo({ n: 1 })).n';
  const ran = cli('run', '-e', script, '--mcp', servers);
  const batch = spawnSync(FUELCELL, ['batch', '--mcp', servers], { encoding: 'utf8', input: JSON.stringify({ code: script }) });
  const session = await serve(t, servers);
  assert.deepEqual([Number(ran.stdout), JSON.parse(batch.stdout).value, await session.value(script)], [1, 1, 1]);
  // A run that gives up waiting says that the server is slow.
  assert.equal(ran.stderr + batch.stderr + session.stderr, '');
});

test('a glob is judged misspelt only once the slower servers have their tools', t => {
  const late = { command: 'sh', args: ['-c', 'sleep 1; exec "$@"', 'sh', ...Object.values(echo).flat()] };
  const tools = join(folder(t), 'tools.json');
  writeFileSync(tools, '{"near:writes": [{"result": 1}]}');
  const run = glob => cli('run', '-e', '1', '--block', glob, '--tools', tools, '--mcp', configure(t, { late }));
  assert.equal(run('*:write').stdout, '1\n');
  assert.match(run('*:wirtes').stderr, /write `\*:writes`/);
});

test('a child has time to finish once its input is closed', t => {
  const saved = join(folder(t), 'saved');
  const slow = { command: 'sh', args: ['-c', `"$@"; sleep 1; touch ${saved}`, 'sh', echo.command, ...echo.args] };
  assert.equal(cli('run', '-e', 'await tools.slow.echo()', '--mcp', configure(t, { slow })).status, 0);
  assert.ok(existsSync(saved));
});

test('a failure of TLS is named', async t => {
  const { origin } = await listen(t, 'sloppy');
  const session = await serve(t, { web: { url: origin.replace('http:', 'https:') } });
  assert.match((await session.run('await tools.web.raw()')).warnings.join(), /cannot be reached: received corrupt message/);
});

test("a lone surrogate in a client's script gets a reply", async t => {
  const { value } = await serve(t, {});
  assert.equal(await value('"cut \ud83d"'), 'cut \ufffd');
});

test('each request of a batch gets its reply, and so does one whose id is a fraction', async t => {
  const child = spawn(FUELCELL, ['mcp', '--mcp', configure(t, {})]);
  t.after(() => child.kill());
  let output = '';
  child.stdout.on('data', text => (output += text));
  const params = { protocolVersion: '2025-03-26', capabilities: {}, clientInfo: CLIENT_INFO };
  const ping = id => ({ jsonrpc: '2.0', id, method: 'ping' });
  for (const message of [{ ...ping(1), method: 'initialize', params }, [ping(2), ping(3)], ping(4.5)]) {
    child.stdin.write(`${JSON.stringify(message)}\n`);
  }
  await until(() => output.split('\n').length > 4);
  const replies = output.trim().split('\n').map(line => JSON.parse(line));
  assert.deepEqual(replies.map(({ id, error }) => error?.code ?? id).sort(), [-32600, 1, 2, 3]);
});
