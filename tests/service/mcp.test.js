import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, request as send } from 'node:http';
import { test } from 'node:test';
import { connectHttp, reply, serve as serveMcp, until } from '../mcp/harness.js';
import { scenarios, testServer } from '../mcp/conformance/suite.js';
import { approve, cli, cliJson, serve, sharedPostgres, sqlite, team } from './harness.js';

const MAIL = "store('sent', await tools.mail.send()); load('sent')";
const allow = () => ({ action: 'accept', content: { decision: 'once' } });

for (const version of ['2025-11-25', '2026-07-28']) {
  test(`over protocol ${version}, only a token with the role approve is asked`, async t => {
    const { server, tokens, approver, database } = await team(t, sqlite);
    const [agent, person] = await Promise.all([tokens.agent, tokens.approver].map(it => connectHttp(t, `${server.url}/mcp`, it, version, allow)));
    const call = async (client, name, args) => reply(await client.callTool({ name, arguments: args }));

    const [runId] = (await call(agent, 'run_script', { code: MAIL })).approval.match(/[0-9a-f]{32}/);
    assert.match((await call(person, 'get_result', { runId })).text, /no such run/);
    await approver.rule(runId, approve(0));
    assert.equal((await call(agent, 'get_result', { runId })).value, 'sent');
    assert.equal((await call(agent, 'run_script', { code: "load('sent')" })).value, 'sent');

    assert.equal((await call(person, 'run_script', { code: "load('sent')" })).value, null);
    assert.equal((await call(person, 'run_script', { code: MAIL })).value, 'sent');
    const [latest] = await cliJson(database, 'runs', 'list');
    assert.equal((await cliJson(database, 'runs', 'show', latest.runId)).rulings[0].by, 'approver');
  });

  test(`over protocol ${version}, a server that stops tells the model which run to come back for`, async t => {
    const { server, tokens, agent, database, flags } = await team(t, sqlite);
    const client = await connectHttp(t, `${server.url}/mcp`, tokens.agent, version);
    const going = client.callTool({ name: 'run_script', arguments: { code: 'await tools.db.get(); await new Promise(done => setTimeout(done, 200_000))' } });
    const { runId } = await until(async () => (await agent.list()).runs[0]);
    assert.equal(await server.stop('SIGTERM'), 0);
    assert.match(reply(await going).approval, new RegExp(`Do not run it again.*${runId}`));
    const next = (await serve(t, database, flags)).as(tokens.agent);
    await until(async () => (await next.get(runId)).status === 'running');
  });
}

for (const transport of ['2025-11-25', '2026-07-28', 'stdio']) {
  test(`over ${transport}, runs of one client never lose a write in silence`, async t => {
    const { server, tokens, database, flags } = await team(t, sqlite);
    const client = transport === 'stdio'
      ? (await serveMcp(t, {}, { flags: [...flags, '--database', database] })).client
      : await connectHttp(t, `${server.url}/mcp`, tokens.agent, transport);
    const call = async (name, args) => reply(await client.callTool({ name, arguments: args }));
    const run = code => call('run_script', { code });
    const count = between => run(`const n = load('n') ?? 0; await ${between}; store('n', n + 1)`);

    const [runId] = (await count('tools.mail.send()')).approval.match(/[0-9a-f]{32}/);
    const replies = await Promise.all(Array.from({ length: 8 }, () => count('new Promise(done => setTimeout(done, 100))')));
    await cli(database, 'runs', 'approve', runId);
    await until(async () => (await cliJson(database, 'runs', 'show', runId)).status === 'succeeded');
    const late = await call('get_result', { runId });
    assert.match(late.error.message, /another run of the session changed "n"/);
    assert.deepEqual(late.calls.map(it => it.tool), ['mail:send']);
    assert.equal((await run("load('n')")).value, replies.filter(it => !it.isError).length);
  });
}

/** Two replicas on Postgres, behind a proxy that gives each POST to the one that did not get the last. */
async function balanced(t) {
  const members = await team(t, sharedPostgres);
  const replicas = [members.server, await serve(t, members.database, members.flags)];
  let turn = 0;
  const proxy = createServer((request, response) => {
    const { url } = replicas[(request.method === 'POST' ? ++turn : turn) % replicas.length];
    const forwarded = send(`${url}/mcp`, { method: request.method, headers: request.headers }, answer => answer.pipe(response.writeHead(answer.statusCode, answer.headers)));
    request.pipe(forwarded.on('error', () => response.destroy()));
  }).listen(0, '127.0.0.1');
  t.after(() => proxy.close().closeAllConnections());
  await once(proxy, 'listening');
  return { ...members, replicas, url: `http://127.0.0.1:${proxy.address().port}/mcp` };
}

for (const version of ['2025-11-25', '2026-07-28']) {
  test(`over protocol ${version}, any replica takes a client's next request`, async t => {
    const { url, tokens, approver, replicas } = await balanced(t);
    const client = await connectHttp(t, url, tokens.agent, version);
    const call = async (name, args) => reply(await client.callTool({ name, arguments: args }));
    const run = code => call('run_script', { code });
    const count = "store('n', (load('n') ?? 0) + 1); load('n')";
    for (const n of [1, 2, 3]) assert.equal((await run(count)).value, n);
    assert.match((await run("'x'.repeat(50_000)")).cut, /load\('cut:1'\)/);
    assert.equal((await run("load('cut:1').length")).value, 50_000);
    await Promise.all(['a', 'b', 'c', 'd'].map(key => run(`store('${key}', await tools.db.get())`)));
    assert.deepEqual((await run("['a', 'b', 'c', 'd'].map(key => load(key))")).value, [7, 7, 7, 7]);

    const [runId] = (await run(`await tools.mail.send(); ${count}`)).approval.match(/[0-9a-f]{32}/);
    await approver.rule(runId, approve(0));
    assert.equal((await call('get_result', {})).value, 4);
    assert.equal((await run(count)).value, 5);
    await call('get_result', { runId });
    await replicas.shift().stop();
    assert.equal((await run(count)).value, 6);
  });
}

test('any replica takes the answer to a question, and none asks one that only it could take', async t => {
  const { url, tokens, replicas } = await balanced(t);
  const decisions = ['once', 'deny', 'once'];
  const decide = () => (decisions.length ? { action: 'accept', content: { decision: decisions.shift() } } : { action: 'cancel' });
  const person = await connectHttp(t, url, tokens.approver, '2026-07-28', decide);
  const run = async (client, code) => reply(await client.callTool({ name: 'run_script', arguments: { code } }));
  const code = "const send = () => tools.mail.send().catch(() => 'no'); store('all', [await send(), await send(), await send()]); load('all')";
  assert.deepEqual((await run(person, code)).value, ['sent', 'no', 'sent']);
  assert.deepEqual((await run(person, "load('all')")).value, ['sent', 'no', 'sent']);
  assert.match((await run(person, MAIL)).approval, /The run is paused/);

  const older = await connectHttp(t, url, tokens.approver, '2025-11-25', allow);
  assert.match((await run(older, MAIL)).approval, /The run is paused/);
  const headers = { 'mcp-session-id': older.transport.sessionId, accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
  const statuses = () => Promise.all(replicas.map(async it => (await it.as(tokens.approver).send('/mcp', { jsonrpc: '2.0', id: 'x', method: 'ping' }, headers)).status));
  assert.deepEqual(await statuses(), [200, 200]);
  await older.transport.terminateSession();
  assert.deepEqual(await statuses(), [404, 404]);
});

test("one token cannot use another's MCP session", async t => {
  const { server, tokens, approver } = await team(t, sqlite);
  const { transport } = await connectHttp(t, `${server.url}/mcp`, tokens.agent, '2025-11-25');
  const headers = { 'mcp-session-id': transport.sessionId, accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
  assert.equal((await approver.send('/mcp', { jsonrpc: '2.0', id: 1, method: 'tools/list' }, headers)).status, 404);
});

// The suite sends no token, and calls tools of fixed names. A proxy adds the one, and makes the others scripts.
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const SCRIPTS = {
  test_simple_text: "return 'This is a simple text response for testing.'",
  test_image_content: `return { type: 'image', mimeType: 'image/png', data: '${PIXEL}' }`,
  test_error_handling: "throw new Error('This tool intentionally returns an error for testing')",
  test_tool_with_progress: 'for (const _ of [1, 2, 3]) await tools.db.get()',
};
const SCENARIOS = ['server-initialize', 'server-session-lifecycle', 'ping', 'tools-list', 'tools-call-simple-text', 'tools-call-image', 'tools-call-error',
  'tools-call-with-progress', 'server-sse-multiple-streams', 'dns-rebinding-protection'];

test("the conformance suite's server scenarios for tools pass", async t => {
  const { server, tokens } = await team(t, sqlite);
  const proxy = createServer(async (request, response) => {
    let body = String(Buffer.concat(await request.toArray()));
    const [message, headers] = [JSON.parse(body || '{}'), { ...request.headers, authorization: `Bearer ${tokens.agent}` }];
    if (message.params?.name in SCRIPTS) {
      body = JSON.stringify({ ...message, params: { ...message.params, name: 'run_script', arguments: { code: SCRIPTS[message.params.name] } } });
      Object.assign(headers, { 'content-length': Buffer.byteLength(body) }, headers['mcp-name'] && { 'mcp-name': 'run_script' });
    }
    const forwarded = send(`${server.url}/mcp`, { method: request.method, headers }, answer => answer.pipe(response.writeHead(answer.statusCode, answer.headers)));
    forwarded.on('error', () => response.destroy()).end(body);
  }).listen(0, '127.0.0.1');
  t.after(() => proxy.close().closeAllConnections());
  await once(proxy, 'listening');
  const listed = scenarios(name => SCENARIOS.includes(name), 'server').filter(({ version }) => version >= '2025-11-25');
  assert.equal(new Set(listed.map(it => it.name)).size, SCENARIOS.length);
  for (const { name, version } of listed) {
    await t.test(`${name} ${version}`, () => testServer(`http://127.0.0.1:${proxy.address().port}/mcp`, name, version));
  }
});
