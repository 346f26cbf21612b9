import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync, readdirSync, statSync } from 'node:fs';
import { createServer, get } from 'node:http';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { until } from '../mcp/harness.js';
import { answer, approve, cli, cliJson, events, onEachDatabase, sqlite, team, token } from './harness.js';

const MAIL = "console.log('hello'); [await tools.db.get(), await tools.mail.send({ to: 'a' })]";
const own = { tools: [{ name: 'own', inputSchema: { type: 'object', required: ['n'] } }] };
const STREAM = { accept: 'text/event-stream' };

onEachDatabase(open => {
  test('only the role approve lets a call start, and the record says who did', async t => {
    const { agent, approver, database } = await team(t, open);
    const { runId, status, pending } = await agent.run(MAIL);
    assert.deepEqual([status, pending], ['paused', [{ id: 1, tool: 'mail:send', args: { to: 'a' }, reason: 'ask' }]]);
    for (const ruling of [approve(1), { id: 1, action: 'deny' }, answer(1, 'sent'), { ...answer(1), pendingFor: 'ask' }]) {
      assert.equal((await agent.rule(runId, ruling)).http, 403);
    }
    assert.deepEqual((await approver.rule(runId, { ...approve(1), message: 'fine' })).value, [7, 'sent']);
    assert.equal((await approver.rule(runId, approve(1))).http, 409);

    const report = await agent.get(runId);
    assert.deepEqual([report.status, report.value, report.console], ['succeeded', [7, 'sent'], [{ level: 'log', text: 'hello' }]]);
    const { script, owner, rulings: [{ time, ...ruling }] } = await cliJson(database, 'runs', 'show', runId);
    assert.deepEqual([script, owner, ruling], [MAIL, 'agent', { id: 1, action: 'approve', message: 'fine', by: 'approver' }]);
    assert.ok(Math.abs(time - Date.now()) < 600_000);
  });

  test('a caller answers for its own tools', async t => {
    const { agent } = await team(t, open);
    const code = 'const n = await tools.own({ n: 1 }); await Promise.all([tools.own({ n }), tools.own({ n: 3 }).catch(e => e.message)])';
    const { runId, pending } = await agent.run(code, own);
    assert.deepEqual(pending, [{ id: 0, tool: 'own', args: { n: 1 }, reason: 'deferred' }]);
    assert.deepEqual((await agent.rule(runId, answer(0, 2))).pending.map(call => call.args.n), [2, 3]);
    assert.equal((await agent.rule(runId, answer(1, 'x'), answer(9))).http, 409);
    assert.deepEqual((await agent.rule(runId, answer(1, 'a\0b'), { id: 2, action: 'fail', message: 'no' })).value, ['a\0b', 'no']);
    assert.match((await agent.run('await tools.own(Object.create(null))', own)).error.message, /\bn\b/);
  });

  test("one token sees nothing of another's, even of a revoked one with its name", async t => {
    const { agent, approver, database, server } = await team(t, open);
    await agent.run("store('k', 1)", { session: 's' });
    const { runId } = await agent.run(MAIL, {}, { 'idempotency-key': 'k' });
    await cli(database, 'tokens', 'revoke', 'agent');
    assert.equal((await agent.list()).http, 401);

    const other = server.as(await token(database, 'agent'));
    for (const response of [await other.get(runId), await other.cancel(runId), await other.rule(runId)]) assert.equal(response.http, 404);
    assert.equal((await other.send(`/v1/runs/${runId}/events`)).status, 404);
    assert.deepEqual((await other.list()).runs, []);
    assert.equal((await other.run("load('k') ?? 'none'", { session: 's' }, { 'idempotency-key': 'k' })).value, 'none');
    assert.equal((await approver.get(runId)).status, 'paused');
  });

  test('requests with one idempotency key share one run', async t => {
    const { agent } = await team(t, open);
    const send = code => agent.run(code, {}, { 'idempotency-key': 'once' });
    const reports = await Promise.all(Array.from({ length: 12 }, () => send('await tools.db.get(); Math.random()')));
    assert.equal(new Set(reports.map(({ http, runId, value }) => [http, runId, value].join())).size, 1);
    assert.deepEqual((await agent.list()).runs.map(run => run.runId), [reports[0].runId]);
    assert.equal((await send('1')).http, 422);
  });

  test('runs of one session never lose a write in silence', async t => {
    const { agent, approver } = await team(t, open);
    const run = code => agent.run(code, { session: 's' });
    await Promise.all(Array.from({ length: 20 }, () => run("const n = load('n') ?? 0; await tools.db.get(); store('n', n + 1)")));
    assert.equal((await run("load('n')")).value, 20);

    const late = await run("const n = load('n'); await tools.mail.send(); store('n', n + 1); store('more', 1)");
    const apart = await run("await tools.mail.send(); store('apart', 1)");
    await run("store('n', 100)");
    assert.match((await approver.rule(late.runId, approve(0))).error.message, /another run of the session changed "n"/);
    assert.equal((await agent.get(late.runId)).status, 'failed');
    assert.equal((await Array.fromAsync(events(await agent.send(`/v1/runs/${late.runId}/events`)))).at(-1).success, false);
    assert.ok((await approver.rule(apart.runId, approve(0))).success);
    assert.deepEqual((await run("[load('n'), load('more'), load('apart')]")).value, [100, null, 1]);
  });

  test('a large state is stored once, and the limit on stored bytes holds until a prune', async t => {
    const { agent, database } = await team(t, open, ['--max-stored-bytes', '1000000']);
    await agent.run("store('a', 'é'.repeat(1e5)); store('b', 1); store('c', 'é'.repeat(1e5))", { session: 's' });
    let last;
    for (let i = 0; i < 10; i++) last = await agent.run("await tools.db.get(); console.log(load('c').length)", { session: 's' });
    assert.equal((await agent.get(last.runId)).console[0].text, '100000');

    await agent.run("await tools.db.get('x'.repeat(1e6))");
    assert.match((await agent.run('1')).error.message, /--max-stored-bytes/);
    assert.equal((await cli(database, 'runs', 'prune', '--older-than', '0s')).stdout, 'pruned: 11\n');
    await until(async () => (await agent.run('1')).http === 200);
  });

  test('the answer to a ruling stays short, and the last one is whole', async t => {
    const { agent } = await team(t, open);
    const { runId } = await agent.run('for (let n = 0; n < 30; n++) console.log(await tools.own({ n }))', own);
    const reports = [];
    for (let id = 0; id < 29; id++) reports.push(await agent.rule(runId, answer(id, id)));
    assert.deepEqual([reports[5].calls.length, reports[5].omitted], [7, undefined]);
    const { calls, console, omitted, pending } = reports.at(-1);
    assert.deepEqual([calls.length, calls[0].id, console[0].text, omitted, pending[0].id], [20, 10, '9', { calls: 10, console: 9 }, 29]);
    assert.equal((await agent.get(runId)).calls.length, 30);
    const last = await agent.rule(runId, answer(29));
    assert.deepEqual([last.calls.length, last.console.length, last.omitted], [30, 30, undefined]);
  });

  test("a token's paused runs are limited, and so is what their rulings store", async t => {
    const { agent, approver, database } = await team(t, open, ['--max-paused-runs', '2', '--max-stored-bytes', '100000']);
    const code = 'await tools.own({ n: 1 }); await tools.own({ n: 2 })';
    const [first, second] = [await agent.run(code, own), await agent.run(code, own)];
    assert.match((await agent.run('1')).error.message, /2 runs paused.*--max-paused-runs/);
    assert.ok((await approver.run('1')).success);

    const large = answer(0, 'x'.repeat(60_000));
    assert.equal((await agent.rule(first.runId, large)).status, 'paused');
    for (const caller of [agent, approver]) assert.match((await caller.rule(second.runId, large)).error.message, /--max-stored-bytes/);
    await agent.cancel(first.runId);
    assert.ok((await agent.run('1')).success);
    await cli(database, 'runs', 'prune', '--older-than', '0s');
    await until(async () => (await agent.rule(second.runId, large)).status === 'paused');
  });

  test('events are numbered, go on from the last one, and can come with a POST', async t => {
    const { agent, approver } = await team(t, open);
    const first = await Array.fromAsync(events(await agent.send('/v1/runs', { code: MAIL }, STREAM)));
    assert.deepEqual(first.map(it => it.type ?? it.event), ['console', 'call_started', 'call_finished', 'held', 'report']);
    const path = `/v1/runs/${first[0].runId}`;
    const following = Array.fromAsync(events(await agent.send(`${path}/events`)));
    const rest = await Array.fromAsync(events(await approver.send(`${path}/resume`, { rulings: [approve(1)] }, { ...STREAM, 'last-event-id': '3' })));
    assert.deepEqual(rest.map(it => it.sseId), ['4', '5', '6', '7', undefined]);
    assert.deepEqual(rest.at(-1).value, [7, 'sent']);
    assert.deepEqual(await following, [...first, ...rest].filter(it => it.type));
    assert.deepEqual(await Array.fromAsync(events(await agent.send(`${path}/events`, undefined, { 'last-event-id': '3' }))), rest.slice(0, -1));
  });

  test('a run that waits or is in a call can be cancelled, and is counted only while it goes', async t => {
    const { agent } = await team(t, open, ['--max-runs', '1']);
    const paused = await agent.run(MAIL);
    const going = agent.run('await tools.slow()');
    const { runId } = await until(async () => (await agent.list('status=running')).runs[0]);
    assert.match((await agent.run('1')).error.message, /--max-runs/);
    assert.deepEqual((await agent.get(runId)).calls.map(call => call.outcome), ['unknown']);
    for (const id of [runId, paused.runId, runId]) assert.equal((await agent.cancel(id)).error.code, 'CANCELLED');
    assert.equal((await going).status, 'failed');
  });

  test('lists are paged, and only runs that have ended are pruned', async t => {
    const { agent, database } = await team(t, open, ['--keep', '0s']);
    const ids = [];
    for (let i = 0; i < 5; i++) ids.push((await agent.run(MAIL)).runId);
    await agent.run('await tools.db.get()');
    await agent.run('1 + 1');
    await until(async () => (await agent.list()).runs.length === 5);
    assert.equal((await cli(database, 'runs', 'prune', '--older-than', '0s')).stdout, 'pruned: 0\n');
    const first = await agent.list('limit=3');
    const second = await agent.list(`limit=3&after=${first.next}`);
    assert.deepEqual([...first.runs, ...second.runs].map(run => run.runId).sort(), ids.sort());
    assert.equal(second.next, undefined);
  });
});

test('a request can lower the level and the limits, and never raise them', async t => {
  const { agent } = await team(t, sqlite);
  const calls = count => `await Promise.all(Array.from({ length: ${count} }, () => callTool('db:get', {}))); return 1`;
  assert.ok((await agent.run(calls(1000))).success);
  assert.equal((await agent.run(calls(1001))).error.limit.cap, 1000);
  assert.equal((await agent.run(calls(11), { level: 'strict' })).error.limit.cap, 10);
  assert.equal((await agent.run(calls(3), { limits: { maxToolCalls: 2 } })).error.limit.cap, 2);
  for (const raised of [{ level: 'permissive' }, { limits: { timeoutMs: 300_001 } }]) assert.equal((await agent.run('1', raised)).http, 422);
  for (const unchecked of [{ prelude: '1' }, { globals: {} }, { state: {} }]) assert.equal((await agent.run('1', unchecked)).http, 400);
  assert.equal((await agent.run('new Date(0).getHours()', { timeZone: 'Asia/Tokyo' })).value, 9);
});

test('a token that is revoked gets no further event, nor an answer that it waits for', async t => {
  const { agent, approver, database } = await team(t, sqlite);
  const waiting = agent.run('await tools.slow()');
  const { runId } = await until(async () => (await agent.list('status=running')).runs[0]);
  const heard = Array.fromAsync(events(await agent.send(`/v1/runs/${runId}/events`)));
  await cli(database, 'tokens', 'revoke', 'agent');
  assert.deepEqual((await heard).map(it => it.type), ['call_started']);
  await approver.cancel(runId);
  assert.equal((await waiting).http, 401);
});

test('strangers, other sites and long bodies are turned away', async t => {
  const { server, agent, tokens, database } = await team(t, sqlite, ['--max-body-bytes', '1000', '--allow-host', 'runs.test']);
  const status = async (path, headers) => (await once(get(server.url + path, { headers, agent: false }), 'response'))[0].resume().statusCode;
  for (const path of ['/v1/runs', '/v1/runs/0', '/v1/runs/0/events', '/mcp']) assert.equal(await status(path, { authorization: 'Bearer x' }), 401);
  for (const path of ['/', '/runs', '/runs/0']) assert.equal(await status(path), 303);
  for (const path of ['/healthz', '/openapi.json', '/sign-in']) assert.equal(await status(path), 200);

  const sites = [[{ host: 'other.test' }, 403], [{ origin: 'http://other.test' }, 403], [{ origin: 'null' }, 403], [{ origin: 'http://127.0.0.1:1' }, 403],
    [{ origin: server.url }, 200], [{ host: 'runs.test', origin: 'https://runs.test' }, 200]];
  for (const [site, expected] of sites) assert.equal(await status('/v1/runs', { authorization: `Bearer ${tokens.agent}`, ...site }), expected);
  assert.deepEqual(await agent.run(' '.repeat(1000)), { http: 413, error: { message: 'the body may have 1000 bytes' } });
  assert.match((await (await agent.send('/v1/runs/0/cancel')).json()).error.message, /does not take this method/);

  const home = dirname(database.replace('sqlite:', ''));
  for (const file of readdirSync(home).map(name => join(home, name)).filter(path => statSync(path).isFile())) {
    assert.ok(!readFileSync(file).includes(tokens.agent.slice(-32)));
    assert.equal(statSync(file).mode & 0o777, 0o600);
  }
});

test('traces and metrics go out by OTLP', async t => {
  const received = {};
  const collector = createServer(async (request, response) => {
    received[request.url] = (received[request.url] ?? '') + Buffer.concat(await request.toArray());
    response.end();
  }).listen(0, '127.0.0.1');
  t.after(() => collector.close());
  await once(collector, 'listening');
  const { agent, server } = await team(t, sqlite, [], { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}` });
  await agent.run("await tools.db.get('a secret')");
  assert.equal(await server.stop('SIGTERM'), 0);
  assert.match(received['/v1/metrics'], /fuelcell\.runs.*SUCCESS/s);
  assert.match(received['/v1/traces'], /outcome.*SUCCESS/s);
  assert.doesNotMatch(Object.values(received).join(), /a secret/);
});
