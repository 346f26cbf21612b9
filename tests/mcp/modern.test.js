// What protocol 2026-07-28 asks of a client.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { listen, serve, until } from './harness.js';

async function modern(t, path, entry = {}) {
  const { origin } = await listen(t, 'modern');
  const session = await serve(t, { s: { url: origin + path, ...entry } });
  session.has = async name => (await session.value('Object.keys(tools.s)')).includes(name);
  return session;
}

test('a list is read again once its ttlMs has passed, and no sooner', async t => {
  const [none, short, long] = await Promise.all(['/ttl/0', '/ttl/300', '/ttl/3600000'].map(path => modern(t, path)));
  assert.ok(await none.has(await none.value('await tools.s.grow()')));
  const name = await short.value('await tools.s.grow()');
  await until(() => short.has(name));
  assert.ok(!(await long.has(await long.value('await tools.s.grow()'))));
  assert.equal(await long.value('(await tools.s.lists()).lists'), 1);
});

test('a subscription spares reading the list, and is opened again when it breaks', async t => {
  const { value, has } = await modern(t, '/announce');
  const lists = () => value('(await tools.s.lists()).lists');
  await until(async () => (await lists()) === (await lists()));
  const missed = await value('await tools.s.drop(); await tools.s.grow()');
  await until(() => has(missed));
  await until(() => value('(await tools.s.lists()).isHeard'));
  await until(async () => (await lists()) === (await lists()));
  const announced = await value('await tools.s.grow()');
  await until(() => has(announced));
});

for (const path of ['/pages', '/go']) {
  test(`an empty cursor is followed, and repeats nothing: ${path}`, async t => {
    const { value, has } = await modern(t, path);
    assert.ok((await has('grow')) && (await has('roots')));
    assert.deepEqual(await value('await tools.s.list_resources()'), { resources: [{ uri: 'a:1' }, { uri: 'a:2' }], resourceTemplates: [] });
  });
}

test('a resource is read, whatever form it comes in', async t => {
  const { value, run } = await modern(t, '/');
  const read = uri => `await tools.s.read_resource({ uri: '${uri}' })`;
  assert.deepEqual(await value(read('a:2')), [{ uri: 'a:2', text: 'a:2' }]);
  assert.deepEqual(await value(read('bare')), [{ text: 'kept' }]);
  assert.match((await run(read('noted'))).warnings.join(), /stale/);
  assert.equal((await run(read('failed'))).error.message, 'denied');
});

test("a tool for resources gives way to the server's own, and templates are listed without resources", async t => {
  const { value } = await modern(t, '/own');
  assert.deepEqual(await value('await tools.s.list_resources()'), { resources: [], resourceTemplates: [{ uriTemplate: 'a:{n}' }] });
  assert.deepEqual(await value('Object.values(tools.s).map(it => it.name).filter(it => it.includes("read"))'), ['s:read-resource']);
});

test('a call is sent again with the state or the roots that the server asks for', async t => {
  const { value } = await modern(t, '/', { roots: ['/srv/a b'] });
  assert.deepEqual(await value('await tools.s.slow({ n: 1 })'), { n: 1 });
  const { inputResponses, requestState } = await value('await tools.s.roots()');
  assert.deepEqual([inputResponses, requestState], [{ r: { roots: [{ uri: 'file:///srv/a%20b' }] } }, undefined]);
});
