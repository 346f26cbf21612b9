import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CLIENT_INFO, FUELCELL, cli, configure, filesystem, folder, serve, until } from './harness.js';

/** Writes each file in turn, and gives what became of each. */
const writing = (root, ...names) => `const done = [];
  for (const name of ${JSON.stringify(names)}) {
    const write = callTool('files:write_file', { path: '${root}/' + name, content: '' });
    done.push(await write.then(() => 'written', error => error.message));
  }
  done`;
const person = message => (message.includes('/yes') ? { action: 'accept', content: {} } : { action: 'decline' });

test('each destructive call needs its own consent', async t => {
  const root = folder(t);
  const asked = [];
  const { value } = await serve(t, { files: filesystem(root) }, { answer: message => (asked.push(message), person(message)) });
  await value(`await callTool('files:create_directory', { path: '${root}/sub' }); await callTool('files:list_directory', { path: '${root}' })`);
  assert.deepEqual(asked, []);

  assert.deepEqual(await value(writing(root, 'yes', 'no\n\u200b')), ['written', 'the call was denied']);
  assert.deepEqual(readdirSync(root), ['sub', 'yes']);
  assert.equal(asked[1], `Let the script call "files:write_file" once, with these arguments?\n\n{"path":"${root}/no\\n\\u200b","content":""}`);
});

test('a client of protocol 2026-07-28 is asked too', async t => {
  const root = folder(t);
  const client = new Client(CLIENT_INFO, { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode: { pin: '2026-07-28' } } });
  client.setRequestHandler('elicitation/create', ({ params }) => person(params.message));
  t.after(() => client.close());
  const args = ['mcp', '--mcp', configure(t, { files: filesystem(root) })];
  await client.connect(new StdioClientTransport({ command: FUELCELL, args, env: process.env }));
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

test('cancelling a run withdraws its question', async t => {
  const root = folder(t);
  const abort = new AbortController();
  let question;
  const answer = (message, extra) => (message.includes('/yes') ? person(message) : new Promise(() => ((question = extra.signal), abort.abort())));
  const { run } = await serve(t, { files: filesystem(root) }, { answer });
  // The SDK ignores the cancellation of request 0, so that one is answered.
  await assert.rejects(run(writing(root, 'yes', 'no'), { signal: abort.signal }));
  await until(() => question.aborted);
  assert.deepEqual(readdirSync(root), ['yes']);
});

test('where the client cannot ask, the run pauses for the person to resume', async t => {
  const root = folder(t);
  const session = await serve(t, { files: filesystem(root) });
  const { isError, approval, text } = await session.run(writing(root, 'a', 'b'));
  assert.ok(isError);
  assert.match(approval, /awaits the person's approval.*--trust files:write_file/);
  assert.doesNotMatch(text, /resume|journal|--approve/);
  assert.deepEqual(readdirSync(root), []);

  const [, command] = await until(() => session.stderr.match(/to go on: cd \S+ && fuelcell (resume .*) --approve 0/));
  assert.equal(cli(...command.split(' '), '--approve', '0').status, 3);
  assert.deepEqual(readdirSync(root), ['a']);
  assert.equal(cli(...command.split(' '), '--trust', 'files:*').status, 0);
  assert.deepEqual(readdirSync(root), ['a', 'b']);
});
