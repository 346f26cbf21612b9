import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { cli, configure, everything, filesystem, folder, serve } from './harness.js';

test('the official servers over stdio', async t => {
  const root = folder(t);
  writeFileSync(join(root, 'a.txt'), 'alpha');
  const { client, search, run, value } = await serve(
    t,
    {
      files: { ...filesystem(root), disabledTools: ['move_file'], timeout: 60 },
      demo: { ...everything, env: { REGION: '${WHERE}', API_KEY: '${KEY}' } },
      off: { command: 'no-such-program', disabled: true },
    },
    { flags: ['--block', '*:edit_file'], env: { WHERE: 'north', KEY: 'key-4f3a2b1c9d8e7f6a' } },
  );

  await t.test('are behind two tools', async () => {
    assert.deepEqual((await client.listTools()).tools.map(tool => tool.name), ['search_tools', 'run_script']);
  });

  await t.test('are found by search, unless blocked or disabled', async () => {
    assert.match(await search('sum of two numbers'), /^\/\*\*.*\ntools\.demo\.get_sum\(args: \{ .*a: number/);
    assert.match(await search('folder'), /^\/\*\*.*\ntools\.files\.\w*directory/);
    assert.match(await search('write_file'), /"files:write_file", needs approval/);
    assert.match(await search('remember'), /No tool matches.*\n\/\/ demo: .*\n\/\/ files: secure-filesystem-server .*list_directory/);
    const all = await search('');
    assert.match(all, /files:write_file/);
    assert.doesNotMatch(all + (await search('edit or move a file')), /:edit_file|:move_file|`off`/);
    assert.equal((await run(`await callTool('files:edit_file', {})`)).error.code, 'TOOL_ERROR');
  });

  await t.test('give plain values', async () => {
    const [file, sum, weather] = await value(`await Promise.all([
      callTool('files:read_text_file', { path: '${root}/a.txt' }),
      callTool('demo:get-sum', { a: 1, b: 2 }),
      callTool('demo:get-structured-content', { location: 'Chicago' }),
    ])`);
    assert.deepEqual([file, sum], [{ content: 'alpha' }, 'The sum of 1 and 2 is 3.']);
    assert.equal(typeof weather.temperature, 'number');
  });

  await t.test('reject on an error, which comes with the calls that took effect', async () => {
    const { isError, error, calls } = await run(`await callTool('files:create_directory', { path: '${root}/b' });
      await callTool('files:read_text_file', { path: '${root}/missing' });`);
    assert.deepEqual([isError, error.code, error.line], [true, 'TOOL_ERROR', 2]);
    assert.match(error.message, /ENOENT/);
    assert.deepEqual(calls, [{ tool: 'files:create_directory', args: { path: `${root}/b` }, outcome: 'ok' }]);
  });

  await t.test('get their own environment, and keep their credentials', async () => {
    const env = await value(`await callTool('demo:get-env')`);
    assert.deepEqual([env.REGION, env.KEY, env.WHERE], ['north', undefined, undefined]);
    assert.match(env.API_KEY, /^\[redacted by fuelcell /);
    assert.ok(env.PATH);
  });

  await t.test('pass images on as images', async () => {
    const { images, text } = await run(`await callTool('demo:get-tiny-image')`);
    assert.deepEqual(images.map(image => [image.type, image.mimeType]), [['image', 'image/png']]);
    assert.equal(Buffer.from(images[0].data, 'base64').toString('latin1', 1, 4), 'PNG');
    assert.ok(!text.includes(images[0].data));
  });

  await t.test('overlap, report progress and stop when cancelled', async () => {
    const abort = new AbortController();
    const { promise: progress, resolve: onprogress } = withResolvers();
    const slow = run(`await callTool('demo:trigger-long-running-operation', { duration: 25 })`, { signal: abort.signal, onprogress });
    assert.match((await progress).message, /trigger-long-running-operation/);
    assert.equal(await value(`await callTool('demo:echo', { message: 'hi' })`), 'Echo: hi');
    abort.abort();
    await assert.rejects(slow);
  });

  await t.test('keep what a script stores for the next', async () => {
    await value(`store('file', await tools.files.read_text_file({ path: '${root}/a.txt' }))`);
    assert.equal(await value(`load('file').content`), 'alpha');
  });

  await t.test('show what a script guessed wrongly', async () => {
    const { results } = await run(`(await tools.demo.get_sum({ a: 1, b: 2 })).sum.toFixed()`);
    assert.deepEqual(results, [{ tool: 'demo:get-sum', shape: 'string /* text, with no fields */', preview: 'The sum of 1 and 2 is 3.' }]);
  });

  await t.test('have long results shortened by structure', async () => {
    const result = await run('({ rows: Array.from({ length: 5000 }, (_, id) => ({ id })), total: 5000 })');
    assert.ok(result.text.length <= 24_000 && result.text.length > 20_000);
    const { rows } = result.value;
    assert.deepEqual([rows[0], rows.at(-1)], [{ id: 0 }, { id: 4999 }]);
    assert.deepEqual(rows.filter(row => typeof row === 'string'), [`… ${5001 - rows.length} more items`]);
    assert.equal(result.value.total, 5000);
    const [load] = result.cut.match(/load\(.*?\)/);
    assert.deepEqual(await value(`${load}.rows[2500]`), { id: 2500 });
  });
});

function withResolvers() {
  let resolve;
  return { promise: new Promise(it => (resolve = it)), resolve };
}

test('the other commands take --mcp too', t => {
  const root = folder(t);
  const mcp = ['--mcp', configure(t, { files: filesystem(root) })];
  assert.match(cli('tools', 'write', 'file', ...mcp).stdout.split('\n')[1], /"files:write_file"/);
  assert.equal(cli('check', '-e', `await callTool('files:write_fil')`, ...mcp).status, 1);
  const script = `const path = '${root}/a'; await callTool('files:write_file', { path, content: 'x' });
    await callTool('files:read_text_file', { path })`;
  assert.deepEqual(JSON.parse(cli('run', '--json', '-e', script, ...mcp).stdout).value, { content: 'x' });
});
