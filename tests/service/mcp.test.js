import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, request as send } from 'node:http';
import { test } from 'node:test';
import { connectHttp, reply } from '../mcp/harness.js';
import { scenarios, testServer } from '../mcp/conformance/suite.js';
import { approve, cliJson, sqlite, team } from './harness.js';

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
}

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
