import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { listen, serve } from './harness.js';

test('the official server over HTTP', async t => {
  const [TOKEN, WRONG] = ['right-1234567', 'wrong-1234567'];
  const { child, origin } = await listen(t, 'http', { TOKEN });
  const entry = variable => ({ url: `${origin}/mcp/private-path`, headers: { Authorization: `Bearer \${${variable}}` } });
  const session = await serve(t, { web: entry('TOKEN'), locked: entry('WRONG') }, { env: { TOKEN, WRONG, FUELCELL_LOG: 'trace' } });
  const echo = `await callTool('web:echo', { message: 'hi' })`;
  assert.equal(await session.value(echo), 'Echo: hi');

  await fetch(`${origin}/forget`);
  assert.equal(await session.value(echo), 'Echo: hi');

  child.kill();
  await once(child, 'exit');
  const said = (await session.run(echo)).text + (await session.run(echo)).text + (await session.search('echo'));
  assert.match(said, /`web` is not available: it cannot be reached: Connection refused/);
  assert.match(session.stderr, /`locked` is not available.*403/);
  assert.doesNotMatch(said + session.stderr, /1234567|private-path/);
});

test('a reply over HTTP is read exactly, or its call rejects as unknown', async t => {
  const { origin } = await listen(t, 'sloppy');
  const { run } = await serve(t, { events: { url: `${origin}/events` }, plain: { url: `${origin}/plain` } });
  const LONG = '123456789012345678901234567891';
  const text = text => JSON.stringify({ type: 'text', text });
  const image = '{"type":"image","data":"AAAA","mimeType":"image/png"}';
  const long = (...blocks) => `{"content":[${blocks}],"structuredContent":{"result":${LONG}}}`;

  for (const [result, expected] of [
    [long(), LONG],
    [long(text(`{"result": ${LONG}}`), image), LONG],
    [`{"content":[${text('heavy')}],"structuredContent":{"result":5.972e24}}`, '5.972e+24'],
    ['{"content":[],"structuredContent":{"result":1},"_meta":{"fuelcell/verbatim":"7"}}', '1'],
    [`{"content":[${text('cut \ud83d')}]}`, 'cut \ufffd'],
    ['{"structuredContent":{"result":NaN}}', 'unknown'],
  ]) {
    for (const server of ['events', 'plain']) {
      const { value, calls } = await run(`const it = await callTool('${server}:raw', ${JSON.stringify({ result })}); String(it.result ?? it)`);
      assert.equal(value ?? calls[0].outcome, expected, `${server}: ${result}`);
    }
  }
});

test('a failure over HTTP is an error only if the server says so in JSON-RPC, or turns the request away', async t => {
  const { origin } = await listen(t, 'sloppy');
  const { run } = await serve(t, { events: { url: `${origin}/events` }, plain: { url: `${origin}/plain` } });
  const error = '{"code":-32602,"message":"no such row"}';
  for (const [server, args, outcome, message] of [
    ['plain', { error, status: 400 }, 'error', /^no such row \(JSON-RPC error -32602\)$/],
    ['plain', { error, status: 500 }, 'error', /^no such row /],
    ['plain', { error, status: 504 }, 'unknown', /no such row/],
    ['plain', { error, status: 500, id: null }, 'unknown', /no such row/],
    ['plain', { error, status: 202 }, 'error', /^no such row /],
    ['events', { error, event: 'error' }, 'error', /^no such row /],
    ['plain', { error, status: 403 }, 'error', /HTTP 403/],
    ['plain', { error, status: 429 }, 'error', /HTTP 429/],
    ['plain', { result: '{"content":[]}', status: 502 }, 'unknown', /HTTP 502/],
  ]) {
    const report = await run(`await callTool('${server}:raw', ${JSON.stringify(args)})`);
    // A call that plainly failed is not listed.
    assert.equal(report.calls?.[0].outcome ?? 'error', outcome, JSON.stringify(args));
    assert.match(report.error.message, message);
  }
});

test('a server has each ping answered, and any other request refused', async t => {
  const { origin } = await listen(t, 'asking');
  const { value } = await serve(t, { s: { url: origin } }, { flags: ['--trust', '*'] });
  const methods = [...Array(300).fill('ping'), 'sampling/createMessage'];
  assert.deepEqual(await value(`await callTool('s:ask', ${JSON.stringify({ methods })})`), [...Array.from({ length: 300 }, () => ({})), -32601]);
});

test('from protocol 2026-07-28, a marked argument is also sent as a header', async t => {
  const { origin } = await listen(t, 'asking');
  const { value, run } = await serve(t, { older: { url: origin }, modern: { url: `${origin}/modern` } }, { flags: ['--trust', '*'] });
  assert.deepEqual(await value(`await callTool('modern:header', { region: 'north' })`), { region: 'north' });
  assert.deepEqual(await value(`await callTool('older:header', { region: 'north' })`), {});
  assert.match((await run(`await callTool('modern:faulty')`)).error.message, /no tool named/);
});
