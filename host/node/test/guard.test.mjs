import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import * as enclave from '@enclave-vm/ast';
import { BUILTIN_RULES, CodeTransformer, createAgentScriptPreset, JSAstValidator, ParseError, transformAgentScript, validate } from 'fuelcell/guard';
import { home } from './harness.mjs';

const bare = { wrapInMain: false, transformConsole: false, transformCallTool: false, transformLoops: false };
const visited = (code, ...visitors) =>
  transformAgentScript(code, { ...bare, additionalTransforms: visitors.map(visitor => ({ name: 'test', visitor })) }).replace(/\s+/g, ' ');

test('the transformer takes its options, and throws for a script that it refuses', () => {
  const code = "for (const n of await callTool('a')) console.log(n)";
  assert.equal(transformAgentScript(code, { prefix: '$' }), "async function __ag_main() {\n  for (const n of $forOf(await $callTool('a'))) $console.log(n)\n}");
  assert.equal(transformAgentScript(code, bare), code);
  for (const additionalTransforms of [[], [{ name: 'none', visitor: {} }]]) {
    assert.throws(() => transformAgentScript('let = = 1', { additionalTransforms }), ParseError);
    assert.throws(() => transformAgentScript('let __safe_tick', { additionalTransforms }), /reserved/);
  }
  assert.throws(() => transformAgentScript('1', { wrap: true }), /`wrap`/);
});

test('a visitor reads, changes, replaces and removes nodes', () => {
  const isLog = node => node.callee.object?.name === 'console';
  const noLogs = { CallExpression: path => isLog(path.node) && path.remove() };
  assert.equal(visited('console.log(1); if (a) console.log(2); f(b && console.log(3))', noLogs), 'if (a) {} return f(b && void 0);');
  const rename = { Identifier: ({ node }) => void (node.name === 'a' && (node.name = 'b')), Literal: ({ node }) => void (node.value = -node.value) };
  assert.equal(visited('```ts\nconst a: number = 2; a ** 3 + 2 ** a\n```', rename), 'const b = -2; return b ** -3 + (-2) ** b;');
  const wrap = { CallExpression: path => path.replaceWith({ type: 'CallExpression', callee: { type: 'Identifier', name: '__safe_audit' }, arguments: [path.node] }) };
  assert.equal(visited("f('é😀', g())", wrap), "return __safe_audit(f('é😀', __safe_audit(g())));");
  const source = { Identifier: path => path.parent.key !== path.node && path.replaceWith('x, y'), DebuggerStatement: path => path.replaceWithSourceString('let z') };
  assert.equal(visited('debugger; ({ a, c: b * 2 })', source), 'let z; return ({ a: (x, y), c: (x, y) * 2 });');
  const order = [];
  visited('f(g(1), h(2))', { CallExpression: { enter: path => path.node.callee.name === 'g' && path.skip(), exit: path => order.push(path.node.callee.name) }, Literal: path => order.push(path.node.value) });
  assert.deepEqual(order, ['g', 2, 'h', 'f']);
  assert.equal(visited('let a = 1; b', { VariableDeclarator: path => path.remove() }, rename), 'return b;');
  assert.throws(() => visited('f()', { CallExpression: path => path.replaceWith('(') }), /not JavaScript after additionalTransforms/);
  assert.throws(() => visited('f()', { CallExpression: () => assert.fail('mine') }), /mine/);
  assert.throws(() => visited('f()', { StringLiteral() {} }), /`test` visits `StringLiteral`/);
  assert.equal(visited('switch (a) { case 1: }', { SwitchCase: path => path.remove() }), 'switch (a) {}');
  const loop = { DebuggerStatement: path => path.replaceWith('while (a) b()') };
  assert.match(transformAgentScript('debugger', { additionalTransforms: [{ name: 'loop', visitor: loop }] }), /__safe_tick/);
});

test('a script comes through a visitor that does nothing as it does through types', () => {
  const reading = { cwd: join(home, '../../tests/corpus'), encoding: 'utf8', maxBuffer: Infinity };
  const requests = execFileSync('python3', ['cases.py', 'tasks/plain', 'tasks/timers.md', 'engine'], reading);
  const scripts = requests.trim().split('\n').map(line => JSON.parse(line).code);
  const odd = ['(a?.b).c', 'for ((a in b);;);', '1e999 + 0x10n + .5', "'\\ud83d' + /[/]\\d/giu + `a${b}\\n`", 'new (a())(); new (a.b())', '({ __proto__: a, __proto__ })', '(a ?? b) || (-c) ** d', 'class A { static #a = 1; static { #a in this } }', '"use strict"; using a = b;', `${'['.repeat(900)}${']'.repeat(900)}`];
  assert.ok(scripts.length > 100);
  // A type makes the guard print its own tree, which is what the round trip must equal.
  for (const code of [...scripts, ...odd]) {
    const printed = transformAgentScript(`${code}\ntype Unused = 1`, bare).replace(/\s+/g, ' ');
    assert.equal(visited(code, {}), printed, code);
  }
});

test("the validator agrees with Enclave's on each option of the preset", async () => {
  const cases = [
    [{}, "await callTool('a', {})", 'eval("1")', 'while (Math.random()) {}', 'function f() {}', 'process.exit()', 'nothing', 'let = = 1', '({}).constructor', 'const n = "a"; callTool(n + 1, {})'],
    [{ allowedGlobals: ['callTool', 'config'] }, 'config.a', 'Math.abs(1)'],
    [{ additionalDisallowedIdentifiers: ['Date'] }, 'Date.now()', 'Math.abs(1)', 'setTimeout(() => {})'],
    [{ allowArrowFunctions: false }, '[1].map(n => n)', '[1].length'],
    [{ allowedLoops: { allowWhile: true, allowFor: false, allowForOf: true } }, 'while (Math.random()) {}', 'for (let i = 0; i < 1; i++) {}', 'while (true) {}'],
    [{ reservedPrefixes: ['__ag_', '__safe_', 'host'] }, 'const hostName = 1', 'const guest = 1'],
    [{ staticCallTarget: { allowedToolNames: ['a'] } }, "callTool('a', {})", "callTool('b', {})"],
    [{ staticCallTarget: { enabled: false } }, 'callTool(String(1), {})'],
    [{ requireCallTool: true }, "callTool('a', {})", '1'],
  ];
  for (const [options, ...scripts] of cases) {
    const [ours, theirs] = [new JSAstValidator(createAgentScriptPreset(options)), new enclave.JSAstValidator(enclave.createAgentScriptPreset(options))];
    for (const code of scripts) {
      const wrapped = `async function __ag_main() { ${code} }`;
      const { valid } = await theirs.validate(wrapped);
      assert.deepEqual([(await ours.validate(wrapped)).valid, validate(code, options).valid], [valid, valid], code);
    }
  }
  assert.deepEqual(validate('\n  nothing').issues[0].location, { line: 2, column: 2 });
  assert.throws(() => createAgentScriptPreset({ callToolValidation: {} }), /`callToolValidation`/);
  assert.throws(() => createAgentScriptPreset({ staticCallTarget: { allowedToolNames: [/a/] } }), /allowedToolNames/);
});

test('rules are configured, and written in JavaScript', async () => {
  const noEmpty = { name: 'no-empty', defaultSeverity: 'error', enabledByDefault: true, validate: ({ ast, report }) => ast.body.length === 0 && report({ code: 'EMPTY', message: 'empty' }) };
  const validator = new JSAstValidator([...createAgentScriptPreset(), noEmpty]);
  const found = async (code, config) => (await validator.validate(code, config)).issues.map(it => `${it.severity} ${it.code}`);
  assert.deepEqual(await found('// nothing'), ['error EMPTY']);
  assert.deepEqual(await found('// nothing', { rules: { 'no-empty': false } }), []);
  assert.deepEqual(await found('a; b', { rules: { 'unknown-global': { enabled: true, severity: 'warning' } }, maxIssues: 1 }), ['warning UNKNOWN_GLOBAL']);
  assert.deepEqual(await found('a; b', { stopOnFirstError: true }), ['error UNKNOWN_GLOBAL']);
  assert.equal((await new JSAstValidator([noEmpty]).validate('let __safe_a')).valid, false);
  await assert.rejects(validator.validate('1', { rules: { 'no-evil': true } }), /`no-evil`/);
  await assert.rejects(validator.validate('1', { preScan: {} }), /`preScan`/);
});

test('CodeTransformer blocks, rewrites and warns', () => {
  const audit = { name: 'audit', pattern: /vendor\.(\w+)\(/, replacement: 'vendor.$1_audited(', blocking: false };
  const rules = new CodeTransformer({ customRules: [audit] });
  assert.deepEqual(rules.getRules(), [...BUILTIN_RULES, audit]);
  assert.deepEqual(rules.transform('vendor.a(); vendor.b()'), { code: 'vendor.a_audited(); vendor.b_audited()', blocked: false, applied: ['audit'], warnings: [] });
  assert.match(rules.transform('while (true) {}').warnings[0], /endless-while/);
  assert.equal(new CodeTransformer({ maxCodeLength: 2 }).transform('123').blockedBy, 'max-code-length');
  const [none, again] = [[], BUILTIN_RULES].map(customRules => new CodeTransformer({ enableBuiltinRules: false, customRules }));
  for (const code of ['process.exit(1)', 'require("a")', 'import("a")', 'eval("a")', 'new Function', 'globalThis', 'a.__proto__', "constructor['constructor']"]) {
    assert.equal(again.transform(code).blockedBy, BUILTIN_RULES.find(rule => rule.pattern.test(code)).name);
    assert.match(rules.wouldBlock(code).reason, /text rule `no-/);
    assert.deepEqual(none.wouldBlock(code), { blocked: false });
  }
});

test('a RegExp replaces what it does in JavaScript, or is refused by name', () => {
  const text = 'aé_1٣ b\u00a0\ufeff\u0085\r\n\u2028[x]&&~-{2}<a>/\\\0\b\t😀 $B a{,2} ^';
  const patterns = [
    /\w+/, /\W+/, /\d/, /\D+/, /\s/, /\S+/, /\b./u, /.+/, /.+/s, /^\w/m, /b/i, /[^]/u, /[[\]]/, /[&&~]/, /[\w-~]+/, /[^\d\s]+/, /[a-c\b]/, /[--/]/, /[\^a]/,
    /\p{L}+/u, /\u{1F600}/u, /😀/, /(?<name>a)(é)?/, /(a)|(b)/, /(?:a|b)+?/, /\x61\u00e9/, /\0/, /\//,
    ...['[]', '\\<a\\>', '2}', 'a{,2}', '\\cI', '\\ud83d\\ude00', '\\é', ' \\$', '&{2}', '#'].map(source => new RegExp(source)),
  ];
  for (const pattern of patterns) {
    for (const replacement of ['<$&>', '$1x$2$12$01', '$$1 $ $0 ${a}', pattern.source.includes('?<') ? '$<name>!' : '$<x>']) {
      const rules = new CodeTransformer({ enableBuiltinRules: false, customRules: [{ name: 'test', pattern, replacement }] });
      assert.equal(rules.transform(text).code, text.replace(new RegExp(pattern, `${pattern.flags}g`), replacement), `${pattern} to ${replacement}`);
    }
  }
  const refused = [{ pattern: /a(?=b)/ }, { pattern: /(?<!a)b/ }, { pattern: /(a)\1/ }, { pattern: /a/y }, { pattern: '\\ud83d' }, { pattern: '(' }, {}, { pattern: 'a', replacement: '$`' }, { pattern: 'a', replacement() {} }];
  for (const rule of refused) assert.throws(() => new CodeTransformer({ customRules: [{ name: 'mine', ...rule }] }), /text rule `mine`/);
});
