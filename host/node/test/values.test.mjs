import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import { Sandbox } from 'fuelcell';
import { z } from 'zod';

const sandbox = new Sandbox({ tools: { give: (_, call) => call.context, echo: args => args } });
const given = (context, code = 'await tools.give()') => sandbox.run(code, { context });

test('large integers keep their digits and their type, both ways', async () => {
  const id = 12345678901234567890123n;
  const lookalikes = ['12345678901234567890', '\\", 12345678901234567890, "', '\\', 0.12345678901234568, 9007199254740991, 1.2345678901234568e300];
  const value = { id, ['__proto__']: [-id, 9007199254740993n], lookalikes };
  const report = await given(value, "const it = await tools.echo(await tools.give()); store('id', it.id + 1n); [it, typeof it.id]");
  assert.deepEqual([report.value, report.calls[1].args, report.state], [[value, 'bigint'], value, { id: id + 1n }]);
  assert.equal((await sandbox.run("load('id') + n", { state: report.state, globals: { n: id } })).value, 2n * id + 1n);
  assert.deepEqual((await given([1e20, 5n], '(await tools.give()).map(it => typeof it)')).value, ['number', 'number']);
});

test('long results keep every character and digit, whatever came before', async () => {
  for (const text of ['é😀"'.repeat(50_000), '\\"12345678901234567890'.repeat(1001), 'x'.repeat(9000)]) {
    const value = [text, 2n ** 64n, text];
    assert.deepEqual((await given(value)).value, value);
  }
});

test('a schema decides whether a large integer is a number', async () => {
  const taking = schema => ({ inputSchema: z.object({ n: schema }), execute: ({ n }) => `${typeof n} ${n}` });
  const tools = { number: taking(z.number()), bigint: taking(z.bigint()) };
  const code = '[await tools.number({ n: 1e18 }), await tools.bigint({ n: 10n ** 18n }), await tools.number({ n: 2n ** 64n }).catch(() => "refused")]';
  assert.deepEqual((await sandbox.run(code, { tools })).value, [`number ${1e18}`, `bigint ${1e18}`, 'refused']);
});

test('what JSON.stringify would lose is converted, at any depth and from any realm', async () => {
  class Point {
    x = 1;
    method = () => {};
  }
  const shared = { n: 1 };
  const cases = [
    [undefined, null],
    [new Map([['a', new Set([1, 2])], [3, null]]), { a: [1, 2], 3: null }],
    [runInNewContext('({ map: new Map([["a", [new Date(0)]]]) })'), { map: { a: ['1970-01-01T00:00:00.000Z'] } }],
    [[new Uint8Array([1, 2]), new Uint8Array([3]).buffer, new DataView(new Uint8Array([4, 5]).buffer, 1)], [[1, 2], [3], [5]]],
    [Buffer.from([1]), { type: 'Buffer', data: [1] }],
    [{ at: new Date(0), url: new URL('https://example.com'), gone: undefined }, { at: '1970-01-01T00:00:00.000Z', url: 'https://example.com/' }],
    [[Object.assign(new RangeError('far'), { code: 1 }), /a/g, Object(1)], [{ name: 'RangeError', message: 'far' }, '/a/g', 1]],
    [[new Point(), shared, shared, undefined, { toJSON: key => key }], [{ x: 1 }, { n: 1 }, { n: 1 }, null, '4']],
    [Object.assign(Object.create(null), { constructor: 1, set: new Set([1]) }), { constructor: 1, set: [1] }],
  ];
  for (const [value, expected] of cases) {
    assert.deepEqual((await given(value)).value, expected);
    assert.deepEqual((await given({ in: [value] })).value, { in: [expected] });
  }
});

test('a result with no JSON form fails its call, and says where', async () => {
  const cycle = { list: [] };
  cycle.list.push(cycle, cycle);
  const cases = [
    [cycle, 'result.list[0] is a cycle'],
    [{ mean: NaN }, 'result.mean is NaN'],
    [[new Float64Array([Infinity])], 'result[0][0] is Infinity'],
    [{ at: new Date(NaN) }, 'result.at is an invalid Date'],
    [{ user: Promise.resolve(1) }, 'result.user is of the type Promise'],
    [new Map().keys(), 'result is of the type Map Iterator'],
    [new Map([[1, 1], ['1', 2]]), 'result is a Map whose keys collide'],
    [new Map([[{}, 1]]), 'result is a Map with an object as a key'],
    [() => {}, 'result is a function'],
    [Array.from({ length: 1e5 }).reduce(inner => [inner], []), `result${'[0]'.repeat(11)} is nested too deeply`],
  ];
  for (const [value, message] of cases) {
    const { error } = await given(value);
    assert.deepEqual([error.code, error.message], ['TOOL_ERROR', `the tool ran, but its ${message}, which has no JSON form`]);
  }
});

test('half of a surrogate pair reaches the script as it is', async () => {
  const codes = '.map(text => [...text].map(it => it.charCodeAt(0)))';
  assert.deepEqual((await given(['\ud83d'], `(await tools.give())${codes}`)).value, [[0xd83d]]);
  assert.deepEqual((await sandbox.run(`['\ud83d', '\\\ud83d', '\\\\\ud83d']${codes} // \udc00`)).value, [[0xd83d], [0xd83d], [92, 0xd83d]]);
});
