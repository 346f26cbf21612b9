// The example in docs/mcp.md: the bytes that a model reads to answer one question.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { connect, everything, filesystem, folder, serve } from './harness.js';

const bytes = Buffer.byteLength;
const definitions = async client =>
  JSON.stringify((await client.listTools()).tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })));

test('finding the three best customers in 20 files of 50 orders', async t => {
  const root = folder(t);
  for (let day = 0; day < 20; day++) {
    const order = id => ({ id, customer: `customer-${(id * 7) % 23}`, cents: (id * 7919) % 10_000, status: 'paid' });
    writeFileSync(join(root, `${day}.json`), JSON.stringify(Array.from({ length: 50 }, (_, at) => order(day * 50 + at))));
  }
  const servers = { files: filesystem(root), demo: everything };

  const [files, demo] = await Promise.all(Object.values(servers).map(async server => (await connect(t, server)).client));
  const read = async (name, path) => (await files.callTool({ name, arguments: { path } })).content[0].text;
  const listing = await read('list_directory', root);
  const texts = await Promise.all(listing.match(/\d+\.json/g).map(name => read('read_text_file', join(root, name))));
  const without = { definitions: bytes((await definitions(files)) + (await definitions(demo))), results: bytes(listing + texts.join('')) };

  const { client, search, run } = await serve(t, servers);
  const declarations = await search('list directory, read text file');
  assert.match(declarations, /tools\.files\.list_directory\(args/);
  assert.match(declarations, /tools\.files\.read_text_file\(args/);
  const { value, text } = await run(`
    const listing = await tools.files.list_directory({ path: '${root}' });
    const files = await parallel(listing.content.match(/\\d+\\.json/g), name =>
      tools.files.read_text_file({ path: '${root}/' + name }));
    const totals = {};
    for (const { customer, cents } of files.flatMap(file => JSON.parse(file.content))) {
      totals[customer] = (totals[customer] ?? 0) + cents;
    }
    return Object.entries(totals).sort((a, b) => b[1] - a[1]).slice(0, 3);`);
  const through = { definitions: bytes(await definitions(client)), search: bytes(declarations), results: bytes(text) };

  const totals = new Map();
  for (const { customer, cents } of texts.flatMap(text => JSON.parse(text))) totals.set(customer, (totals.get(customer) ?? 0) + cents);
  assert.deepEqual(value, [...totals].sort((a, b) => b[1] - a[1]).slice(0, 3));
  t.diagnostic(`without fuelcell: ${JSON.stringify(without)}`);
  t.diagnostic(`with fuelcell: ${JSON.stringify(through)}`);
});
