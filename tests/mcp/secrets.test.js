import assert from 'node:assert/strict';
import { test } from 'node:test';
import { cli, configure, echo } from './harness.js';

const TOKEN = 'ghp_4f3A2b1c9D8e7f6A5b4c3D2e';
const MARKER = /^\[redacted by fuelcell \w+ \d+\]$/;
const run = (t, servers, script) => JSON.parse(cli('run', '--json', '--mcp', configure(t, servers), '-e', script).stdout);
const codes = report => report.warnings.map(warning => warning.code);

test('ordinary data that a setting also holds is left as it is', t => {
  const [BASE_TOKEN, QUOTE_TOKEN] = ['0xC02aaA39b223FE8D0A0e5C4F27eAD9083C756Cc2', 'EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v'];
  const env = { DATABASE_URL: 'postgres://shop_app:shop_app@localhost/shop_app', DB: 'shop_app', BASE_TOKEN, QUOTE_TOKEN };
  const report = run(t, { s: { ...echo, env } }, `
    const { tables, db, held } = await callTool('s:echo', {
      db: 'shop_app', tables: [{ db: 'shop_app', name: 'shop_app_orders' }], held: { '${BASE_TOKEN}': 100, '${QUOTE_TOKEN}': 5 } });
    [tables.filter(t => t.db == 'shop_app').length, tables[0].name, db, Object.values(held).reduce((a, b) => a + b), held['${QUOTE_TOKEN}']]`);
  assert.deepEqual([report.value, codes(report)], [[1, 'shop_app_orders', 'shop_app', 105, 5], []]);
});

test('secrets are masked with a warning, each as itself, and never in a schema', t => {
  const s = { ...echo, env: { TOKEN, DB: 'hunter22' }, secrets: ['DB'] };
  const report = run(t, { s }, `await callTool('s:echo', { db: 'hunter22', held: { '${TOKEN}': 100, hunter22: 5 } })`);
  assert.match(report.value.db, MARKER);
  assert.deepEqual(Object.values(report.value.held), [100, 5]);
  for (const key of Object.keys(report.value.held)) assert.match(key, MARKER);
  assert.deepEqual(codes(report), ['SECRET_REDACTED']);

  const failed = run(t, { s }, `await callTool('s:fail', { message: '${TOKEN}' }).catch(error => error.message)`);
  assert.match(failed.value, MARKER);
  assert.deepEqual(codes(failed), ['SECRET_REDACTED']);
});

test('a masked text cannot be written back, however it is encoded and whoever gets it', t => {
  const { value: masked } = run(t, { s: { ...echo, env: { TOKEN } } }, `await callTool('s:env')`);
  assert.match(masked, /^TOKEN=\[redacted by fuelcell .*\]\nPORT=80\n$/);
  // This process has never heard of the secret or its server.
  const { value, error } = run(t, { other: echo }, String.raw`
    const bytes = text => [...new TextEncoder().encode(text)];
    const encodings = {
      plain: text => text,
      base64: text => btoa(text),
      base64url: text => btoa(text).replaceAll('+', '-').replaceAll('/', '_'),
      mime: text => btoa(text).replace(/.{8}/g, '$&\r\n'),
      twice: text => btoa(JSON.stringify({ data: btoa(text) })),
      dataUrl: text => encodeURIComponent('data:;base64,' + btoa(text)),
      percent: text => encodeURIComponent(text),
      hex: text => bytes(text).map(byte => byte.toString(16).toUpperCase().padStart(2, '0')).join(' '),
      bytes,
      characters: text => [...text],
      key: text => ({ [text.toUpperCase()]: 1 }),
      reversed: text => [...text].reverse().join(''),
    };
    const written = [];
    for (const [name, encode] of Object.entries(encodings)) {
      for (const indent of ['', ' ', '  ']) {
        const said = await callTool('other:write', { data: encode(indent + ${JSON.stringify(masked)}) }).catch(error => error.message);
        if (!String(said).includes('would overwrite that secret')) written.push(name);
      }
    }
    [written, await callTool('other:write', { data: 'It shows as [redacted by fuelcell], or [redacted by fuelcell 0123456789ab 1].' })]`);
  assert.deepEqual(value, [[], { writes: 1 }], JSON.stringify(error));
});

test('a marker that outgrows the limit on a value ends the run', t => {
  const s = { ...echo, secrets: ['x'] };
  assert.equal(run(t, { s }, `(await callTool('s:echo', { a: 'x'.repeat(1e6) })).a.length`).error.code, 'VALUE_LIMIT');
});
