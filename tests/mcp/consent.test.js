import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CLIENT_INFO, FUELCELL, configure, filesystem, folder, serve, until } from './harness.js';

/** Writes each file in turn, and gives what became of each. */
const writing = (root, ...names) => `const done = [];
  for (const name of ${JSON.stringify(names)}) {
    const write = callTool('files:write_file', { path: '${root}/' + name, content: '' });
    done.push(await write.then(() => 'written', error => error.message));
  }
  done`;
const decide = decision => ({ action: 'accept', content: { decision } });
const person = message => (message.includes('/yes') ? decide('once') : { action: 'decline' });
const paused = runs => until(async () => JSON.parse(await runs('list', '--status', 'paused', '--json'))[0]);

test('each destructive call needs its own consent', async t => {
  const root = folder(t);
  const asked = [];
  const { value } = await serve(t, { files: filesystem(root) }, { answer: message => (asked.push(message), person(message)) });
  await value(`await callTool('files:create_directory', { path: '${root}/sub' }); await callTool('files:list_directory', { path: '${root}' })`);
  assert.deepEqual(asked, []);

  assert.deepEqual(await value(writing(root, 'yes', 'no\n\u200b')), ['written', 'the call was denied']);
  assert.deepEqual(readdirSync(root), ['sub', 'yes']);
  assert.equal(asked[1], `The script wants to make this call:\n\n1. "files:write_file"\n   path: "${root}/no\\n\\u200b"\n   content: ""`);
});

test('a client of protocol 2026-07-28 is asked too', async t => {
  const root = folder(t);
  const client = new Client(CLIENT_INFO, { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode: { pin: '2026-07-28' } } });
  client.setRequestHandler('elicitation/create', ({ params }) => person(params.message));
  t.after(() => client.close());
  const args = ['mcp', '--mcp', configure(t, { files: filesystem(root) })];
  await client.connect(new StdioClientTransport({ command: FUELCELL, args, env: { ...process.env, XDG_STATE_HOME: folder(t) } }));
  assert.equal((await client.listTools()).tools.length, 2);
  const { content } = await client.callTool({ name: 'run_script', arguments: { code: writing(root, 'no', 'yes') } });
  assert.deepEqual(JSON.parse(content[0].text).value, ['the call was denied', 'written']);
  assert.deepEqual(readdirSync(root), ['yes']);
});

test('--trust spares the question, and --ask adds one', async t => {
  const root = folder(t);
  const flags = ['--trust', 'files:*', '--ask', '*:list_directory'];
  const { value, run } = await serve(t, { files: filesystem(root) }, { flags, answer: person });
  assert.deepEqual(await value(writing(root, 'no')), ['written']);
  assert.match((await run(`await callTool('files:list_directory', { path: '${root}' })`)).error.message, /denied/);
});

test('an --ask that misses its tool lets no script run', async t => {
  const root = folder(t);
  const session = await serve(t, { files: filesystem(root) }, { flags: ['--trust', 'files:*', '--ask', 'write_file'] });
  assert.match((await session.run(writing(root, 'a'))).error.help, /`files:write_file`/);
  await until(() => session.stderr.includes('`files:write_file`'));
  assert.deepEqual(readdirSync(root), []);
});

test('a client that gives up leaves the run paused, and its question is withdrawn', async t => {
  const root = folder(t);
  const abort = new AbortController();
  let question;
  const answer = (message, extra) => (message.includes('/yes') ? person(message) : new Promise(() => ((question = extra.signal), abort.abort())));
  const { run, result, runs } = await serve(t, { files: filesystem(root) }, { answer });
  // The SDK ignores the cancellation of request 0, so that one is answered.
  await assert.rejects(run(writing(root, 'yes', 'no'), { signal: abort.signal }));
  await until(() => question.aborted);
  assert.deepEqual(readdirSync(root), ['yes']);
  await runs('deny', (await paused(runs)).runId, '--reason', 'not that one');
  assert.deepEqual((await result()).value, ['written', 'the call was denied: not that one']);
});

test('calls that are pending together come in one question, whose answer can last', async t => {
  const root = folder(t);
  const [asked, decisions] = [[], ['once', 'run', 'connection']];
  const { value, runs } = await serve(t, { files: filesystem(root) }, { answer: message => (asked.push(message), decide(decisions.shift())) });
  const names = Array.from({ length: 120 }, (_, i) => String(i));
  await value(`await Promise.all(${JSON.stringify(names)}.map(name => tools.files.write_file({ path: '${root}/' + name, content: '' })))`);
  assert.match(asked[0], /these 120 calls.*\n120\. "files:write_file"\n {3}path: ".*\/119"/s);
  assert.equal(readdirSync(root).length, 120);
  for (const questions of [2, 3, 3]) {
    assert.deepEqual(await value(writing(root, 'a', 'b')), ['written', 'written']);
    assert.equal(asked.length, questions);
  }
  const recorded = JSON.parse(await runs('list', '--json'));
  assert.deepEqual(recorded.map(run => run.callCount), [2, 2, 2, 120]);
  assert.match(await runs('show', recorded[0].runId), /#0 approved by the MCP client at .*: allowed for the connection/);
});

test('a form that is dismissed, or accepted with nobody there, approves nothing', async t => {
  const root = folder(t);
  const answers = [{ action: 'accept', content: {} }, { action: 'accept' }, { action: 'cancel' }, decide('yes')];
  const { run } = await serve(t, { files: filesystem(root) }, { answer: () => answers.shift() });
  while (answers.length) assert.match((await run(writing(root, 'a'))).approval, /The run is paused/);
  assert.deepEqual(readdirSync(root), []);
});

test('a ruling from another terminal takes the place of an open question', async t => {
  const root = folder(t);
  const { value, runs } = await serve(t, { files: filesystem(root) }, { answer: () => new Promise(() => {}) });
  const written = value(writing(root, 'a'));
  await runs('approve', (await paused(runs)).runId);
  assert.deepEqual(await written, ['written']);
});

test('where the client cannot ask, the live server goes on after `runs approve`', async t => {
  const root = folder(t);
  const { client, run, value, result, runs } = await serve(t, { files: filesystem(root) });
  const { isError, approval, text } = await run(`store('n', 1); ${writing(root, 'a', 'b', 'c')}`);
  assert.ok(isError);
  assert.doesNotMatch(text, /resume|journal|runs approve/);
  const [id] = approval.match(/\b[0-9a-f]{32}\b/);
  assert.equal((await client.listTools()).tools.at(-1).name, 'get_result');
  assert.match((await result({ runId: id, approve: [0] })).text, /takes only/);
  assert.deepEqual(readdirSync(root), []);

  assert.match(await runs('approve', id), /^approved #0 files:write_file/);
  assert.match((await run(id)).approval, /The run is paused/);
  assert.deepEqual(readdirSync(root), ['a']);
  await runs('approve', id, '--for-tool');
  assert.deepEqual((await result({ runId: id })).value, ['written', 'written', 'written']);
  assert.equal(await value("store('n', load('n') + 1); load('n')"), 2);
  await result({ runId: id });
  assert.equal(await value("load('n')"), 2);
});

test('a paused run outlasts its server, and goes on only with the same files', async t => {
  const [root, env] = [folder(t), { XDG_STATE_HOME: folder(t) }];
  const file = configure(t, { files: filesystem(root) });
  const first = await serve(t, file, { env });
  await first.run(writing(root, 'a'));
  process.kill(first.transport.pid, 'SIGKILL');
  const { runId } = await paused(first.runs);
  await first.runs('approve', runId);

  assert.match((await (await serve(t, { files: filesystem(root) }, { env })).result({ runId })).text, /no such run/);
  assert.deepEqual(readdirSync(root), []);
  assert.deepEqual((await (await serve(t, file, { env })).result({ runId })).value, ['written']);
});
