// The same programs through `@enclave-vm/core` and through its stand-in.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import * as theirs from '@enclave-vm/core';
import * as ours from 'fuelcell/enclave';
import { home } from './harness.mjs';

const users = [{ name: 'Alice', active: true }, { name: 'Bob', active: false }];

async function toolHandler(name, args) {
  if (name === 'fail') throw new RangeError('no such user');
  if (name === 'slow') return new Promise(resolve => setTimeout(resolve, 1500));
  return { users, echo: args, odd: { at: new Date(0), set: new Set([1]), map: new Map([['a', 1]]) }, nan: [NaN], big: 2n ** 70n }[name];
}

/** The value as plain JSON, or the error's code. */
async function outcome({ runAgentScript }, code, options) {
  const { success, value, error } = await runAgentScript(code, { toolHandler, ...options });
  return success ? JSON.stringify(value) : error.code;
}

const [REFUSED, FAILED] = ['VALIDATION_ERROR', 'DOUBLE_VM_EXECUTION_ERROR'];
const checks = parentValidation => ({ doubleVm: { parentValidation } });
const RISKY = '{"a": 1, "__proto__": {}, "constructor": {}}';
const twice = "await callTool('users', {}); await callTool('echo', {}); return 1";

const SAME = [
  ["const all = await callTool('users', {}); return all.filter(u => u.active).map(u => `${u.name}!`)", '["Alice!"]'],
  ["await callTool('echo', { a: [1, { b: null }], at: new Date(0) })", '{"a":[1,{"b":null}],"at":"1970-01-01T00:00:00.000Z"}'],
  ["return callTool('odd', {})", '{"at":"1970-01-01T00:00:00.000Z","set":[1],"map":{"a":1}}'],
  ["return parallel([1, 2], n => callTool('echo', { n }))", '[{"n":1},{"n":2}]'],
  ["try { await callTool('fail', {}) } catch (e) { return e.message }", '"no such user"'],
  ['let sum = 0; for (const n of [1, 2]) { for (let i = 0; i < 3; i++) sum += n; } return sum', '9'],
  ['const f = n => (n < 2 ? 1 : n * f(n - 1)); return f(20)', '2432902008176640000'],
  [`return JSON.parse('${RISKY}')`, '{"a":1}'],
  [`return callTool('keys', JSON.parse('${RISKY}'))`, '["a"]', { toolHandler: async (_, args) => Object.keys(args) }],
  ['return 2n ** 70n', '"1180591620717411303424"'],
  ['async function __ag_main() { return 1; }', '1'],
  ['async function __ag_main() { return 1; }', '1', { transform: false }],
  ['return user.name', '"Ann"', { globals: { user: { name: 'Ann' } } }],
  ['const f = function () { return 1 }; return f()', '1', { validate: false, securityLevel: 'SECURE' }],
  ['function f() { return 1 } return f()', '1', { preset: 'permissive', securityLevel: 'SECURE' }],
  ['return 1', '1', { memoryLimit: 1 << 20, adapter: 'vm', allowBuiltins: true, sanitizeStackTraces: true, secureProxyConfig: {}, workerPoolConfig: {} }],
  ['return 1', '1', { sidecar: { enabled: true }, scoringGate: { scorer: 'disabled' }, toolBridge: { mode: 'string' }, maxSanitizeDepth: 5, maxSanitizeProperties: 5 }],
  ["await callTool('fail', {})", FAILED],
  ["await callTool('users', {})", FAILED, { toolHandler: undefined }],
  ['null.x', FAILED],
  ["throw 'no'", FAILED],
  ['let = = 1', 'ENCLAVE_ERROR'],
  ['eval("1")', REFUSED],
  ['process.exit(1)', REFUSED],
  ['return nothing', REFUSED],
  ['function f() {} return f()', REFUSED, { preset: 'agentscript' }],
  ...['STRICT', 'SECURE'].flatMap(securityLevel =>
    ['while (true) {}', 'function f() {} return f()', 'return globalThis', 'return ({}).constructor', 'setTimeout(() => {}, 1)'].map(code => [code, REFUSED, { securityLevel }]),
  ),
  ['for (let i = 0; i < 11; i++) {}', FAILED, { maxIterations: 10 }],
  [twice, FAILED, { maxToolCalls: 1 }],
  ['console.log(""); console.log("")', FAILED, { securityLevel: 'PERMISSIVE', maxConsoleCalls: 1 }],
  ['console.log("abc")', FAILED, { securityLevel: 'PERMISSIVE', maxConsoleOutputBytes: 2 }],
  ['let n = 0; for (let i = 0; i < 1e12; i++) n++', FAILED, { timeout: 50, maxIterations: 1e12 }],
  ["let s = 'x'; for (let i = 0; i < 26; i++) s = s + s; return s.indexOf('y')", 'MEMORY_LIMIT_EXCEEDED', { memoryLimit: 1 << 20 }],
  [twice, '1', checks({ allowedOperationPattern: /^(users|echo)$/, maxOperationsPerSecond: 2 })],
  [twice, FAILED, checks({ allowedOperationPattern: /^users$/ })],
  [twice, '1', checks({ allowedOperationPattern: /^users$/, validateOperationNames: false })],
  [twice, FAILED, checks({ blockedOperationPatterns: [/^ec/] })],
  [twice, FAILED, checks({ maxOperationsPerSecond: 1 })],
  [twice, FAILED, checks({ suspiciousPatterns: [{ id: 'SECOND', description: 'a second call', detect: (operationName, args, history) => { return history.length > 0; } }] })],
];

/** Each has a row in docs/enclave.md: the program, Enclave's outcome and ours. */
const DIFFERENT = [
  ["callTool('echo', 10, 20)", FAILED, '[10,20]'],
  ['function f() { return 1 } f()', REFUSED, '1'],
  ['[...new Set([1, 1])]', REFUSED, '[1]'],
  ['const f = n => n && f(n - 1); f(1)', '0', REFUSED, { securityLevel: 'SECURE' }],
  ["console.log('hi'); 1", REFUSED, '1'],
  ['const a = 1', undefined, 'null'],
  ['new Date(0)', '{}', '"1970-01-01T00:00:00.000Z"'],
  ['0 / 0', 'null', '"NaN"'],
  ['const o = {}; [o, o]', '[{},"[Circular]"]', '[{},{}]'],
  ['const o = {}; o.o = o', '{"o":"[Circular]"}', FAILED],
  ["callTool('nan', {})", '[null]', FAILED],
  ["typeof await callTool('big', {})", '"string"', '"bigint"'],
  ["callTool('fail', {}).catch(e => e.name)", '"RangeError"', '"Error"'],
  ['Array.from({ length: 600 }, () => 0).map(n => [n])', FAILED, JSON.stringify(Array.from({ length: 600 }, () => [0]))],
  ['for (const a of [1, 2]) for (const b of [1, 2]) {} 1', '1', FAILED, { maxIterations: 2 }],
  ['try { for (const a of [1, 2]) {} } catch {} 1', '1', FAILED, { maxIterations: 1 }],
  ["await callTool('slow', {}); 1", '1', FAILED, { timeout: 1000 }],
  ["await callTool('users:list', {}); await callTool('mail:send', {}); 1", FAILED, '1'],
  ["callTool('echo', { text: 'x'.repeat(200) })", FAILED, 'SERIALIZATION_LIMIT_EXCEEDED', { toolBridge: { maxPayloadBytes: 100 } }],
  ['user.n = 2; user.n', '2', '1', { globals: { user: { n: 1 } } }],
];

test('these programs have the same outcome', async t => {
  t.mock.method(console, 'log', () => {});
  for (const [code, expected, options] of SAME) {
    assert.deepEqual([code, await outcome(theirs, code, options), await outcome(ours, code, options)], [code, expected, expected]);
  }
});

test('these differ, as the manual says', async () => {
  const manual = readFileSync(join(home, '../../docs/enclave.md'), 'utf8');
  for (const [code, before, after, options] of DIFFERENT) {
    assert.deepEqual([code, await outcome(ours, code, options), await outcome(theirs, code, options)], [code, after, before]);
    assert.ok(manual.includes(`| \`${code}\``), `docs/enclave.md has no row for ${code}`);
  }
});

test('results, errors and the methods have the same shape', async () => {
  for (const { Enclave } of [theirs, ours]) {
    const enclave = new Enclave({ securityLevel: 'SECURE', timeout: 4000, maxIterations: 9, memoryLimit: 1 << 20, toolHandler });
    await enclave.initialize();
    const running = enclave.run("await callTool('any', {})", async () => 'own');
    enclave.dispose();
    const { value, stats } = await running;
    assert.deepEqual([value, stats.toolCallCount, stats.startTime <= stats.endTime], ['own', 1, true]);
    assert.deepEqual(Object.keys(stats).sort(), ['duration', 'endTime', 'iterationCount', 'memoryUsage', 'startTime', 'toolCallCount']);
    const { error } = await enclave.run('return nothing');
    const [{ code, severity, location }] = error.data.issues;
    assert.deepEqual([error.name, code, severity, typeof location.line], ['ValidationError', 'UNKNOWN_GLOBAL', 'error', 'number']);
    assert.equal((await enclave.run('null.x')).error.name, 'TypeError');
    const { timeout, maxIterations, maxToolCalls, memoryLimit } = enclave.getEffectiveConfig();
    assert.deepEqual([timeout, maxIterations, maxToolCalls, memoryLimit], [4000, 9, 50, 1 << 20]);
    assert.deepEqual([enclave.getSecurityLevel(), enclave.getScoringStats()], ['SECURE', null]);
  }
  const methods = ({ Enclave }) => Object.keys(new Enclave().getEffectiveConfig()).sort();
  assert.deepEqual(methods(ours), methods(theirs));
});

test('arguments can be spread or read', async () => {
  const { value } = await ours.runAgentScript("[await callTool('a'), await callTool('a', 'text'), await callTool('a', 1, 2), await callTool('a', { n: 1 })]", {
    toolHandler: (_, args) => [[...args], args.n ?? null],
  });
  assert.deepEqual(value, [[[], null], [['text'], null], [[1, 2], null], [[{ n: 1 }], 1]]);
});

test('a limit may be a fraction or Infinity, as in Enclave', async () => {
  const options = { timeout: 60_000.5, maxIterations: Infinity, maxToolCalls: Infinity };
  assert.equal((await new ours.Enclave(options).run('for (const n of [1]) return n')).value, 1);
});

test('an option that cannot be honoured is refused by name', () => {
  const refused = [
    [{ scoringGate: { scorer: 'rule-based' } }, /`scoringGate`/],
    [{ preset: 'babel' }, /`preset: babel`/],
    [{ globals: { helper() {} }, allowFunctionsInGlobals: true }, /globals\.helper is a function/],
    [checks({ blockSuspiciousSequences: true }), /`doubleVm\.parentValidation\.blockSuspiciousSequences`/],
    [checks({ rapidEnumerationThreshold: 5 }), /rapidEnumerationThreshold/],
    [checks({ rapidEnumerationOverrides: {} }), /rapidEnumerationOverrides/],
    [{ timeOut: 5 }, /`timeOut`/],
  ];
  for (const [options, message] of refused) assert.throws(() => new ours.Enclave(options), message);
});
