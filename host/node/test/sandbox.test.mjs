import assert from 'node:assert/strict';
import { AsyncLocalStorage } from 'node:async_hooks';
import { getEventListeners } from 'node:events';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, check, Sandbox, ToolError, transform } from 'fuelcell';
import { z } from 'zod';
import { deferred, home, memoryStore } from './harness.mjs';

const add = async ({ a, b }) => a + b;
const never = () => new Promise(() => {});
const fail = error => () => Promise.reject(error);
const outcomes = report => report.calls.map(call => call.outcome);

test('a report is the JSON of the other fronts', async () => {
  const report = await new Sandbox({ tools: { 'math:add': add } }).run("console.warn('hi'); await tools.math.add({ a: 1, b: 2 })");
  const { stats, runId, ...rest } = report;
  const calls = [{ id: 0, tool: 'math:add', args: { a: 1, b: 2 }, outcome: 'ok' }];
  assert.deepEqual(rest, { success: true, value: 3, console: [{ level: 'warn', text: 'hi' }], calls, warnings: [] });
  assert.equal(stats.toolCallCount, 1);
  assert.match(runId, /^[\da-f]{32}$/);
});

test('a run has its own tools, context, globals, prelude, state, zone, seed and limits', async () => {
  const sandbox = new Sandbox({ tools: { who: () => 'sandbox', base: (_, call) => call.context.user }, globals: { a: 1 } });
  const options = {
    tools: { who: () => 'run' },
    fallback: (args, call) => [call.tool, args],
    context: { user: 'Ann' },
    globals: { b: 2 },
    prelude: 'const twice = n => 2 * n;',
    state: { n: 4 },
    timeZone: 'Asia/Tokyo',
    seed: 7n,
  };
  const code = `store('n', twice(load('n')));
    [await tools.who(), await tools.base(), await callTool('any', 1, 2), a + b, new Date(0).getHours(), Math.random()]`;
  const [first, second] = [await sandbox.run(code, options), await sandbox.run(code, options)];
  assert.deepEqual(first.value.slice(0, 5), ['run', 'Ann', ['any', [1, 2]], 3, 9]);
  assert.deepEqual([first.state, first.value[5]], [{ n: 8 }, second.value[5]]);
  assert.equal((await sandbox.run('await tools.who()')).value, 'sandbox');
  assert.equal((await sandbox.run('await tools.who()', { limits: { maxToolCalls: 0 } })).error.code, 'TOOL_CALL_LIMIT');
  assert.equal((await sandbox.run('while (a);', { level: 'secure' })).error.code, 'VALIDATION_ERROR');
});

test('only a ToolError reaches the script, and anything else is logged', async () => {
  const logged = [];
  const secret = new Error('the password is hunter2');
  const tools = {
    plain: fail(new ToolError('no such order')),
    doubt: fail(ToolError.unknown('the line dropped')),
    secret: fail(secret),
    sync() {
      throw undefined;
    },
  };
  const sandbox = new Sandbox({ tools, onError: (...entry) => logged.push(entry) });
  const report = await sandbox.run("const out = []; for (const name of ['plain', 'doubt', 'secret', 'sync']) await callTool(name).catch(e => out.push(e.message)); out");
  assert.deepEqual(report.value, ['no such order', 'the line dropped', 'tool failed', 'tool failed']);
  assert.deepEqual(outcomes(report), ['error', 'unknown', 'error', 'error']);
  assert.deepEqual(logged, [[secret, 'the tool "secret"'], [undefined, 'the tool "sync"']]);
});

test("a ToolError's data reaches the script and the report", async () => {
  const logged = [];
  const tools = { busy: fail(ToolError.unknown('busy', { data: { wait: 7 } })), odd: fail(new ToolError('odd', { data: NaN })) };
  const sandbox = new Sandbox({ tools, onError: error => logged.push(error.message) });
  const report = await sandbox.run('console.log(await tools.busy().catch(e => e.data.wait), await tools.odd().catch(e => e.message)); await tools.busy()');
  assert.deepEqual([report.console[0].text, report.error.data, outcomes(report)], ['7 odd', { wait: 7 }, ['unknown', 'error', 'unknown']]);
  assert.deepEqual(logged, ['error.data is NaN, which has no JSON form']);
});

test('a tool that never settles gives a report, and its signal aborts', async () => {
  const signals = [];
  const sandbox = new Sandbox({ tools: { hang: (_, { signal }) => (signals.push(signal), never()) } });
  const late = await sandbox.run('await tools.hang().catch(() => 1)', { limits: { callTimeoutMs: 20 } });
  assert.deepEqual([late.value, outcomes(late), signals[0].aborted], [1, ['unknown'], true]);
  const overdue = await sandbox.run('await tools.hang()', { limits: { timeoutMs: 1000 } });
  assert.deepEqual([overdue.error.code, outcomes(overdue), signals[1].aborted], ['TIMEOUT', ['unknown'], true]);
});

test('a signal cancels a run that waits, computes or has not begun', async () => {
  let calls = 0;
  let controller;
  const tools = { stop: (_, { signal }) => (calls++, controller.abort(), sleep(1e6, 0, { signal })), soon: () => void setTimeout(() => controller.abort(), 5) };
  const sandbox = new Sandbox({ tools, onError: assert.fail });
  for (const code of ['await tools.stop()', 'await tools.soon(); for (let i = 0; i >= 0; ) "x".repeat(99)']) {
    controller = new AbortController();
    assert.equal((await sandbox.run(code, { signal: controller.signal })).error.code, 'CANCELLED');
    assert.equal(getEventListeners(controller.signal, 'abort').length, 0);
  }
  for (const code of ['await tools.stop()', '1']) {
    assert.equal((await sandbox.run(code, { signal: AbortSignal.abort() })).error.code, 'CANCELLED');
  }
  assert.equal(calls, 1);
});

test('the event loop turns while a script computes, with or without calls between', async () => {
  const sandbox = new Sandbox({ tools: { nop() {} }, level: 'permissive', limits: { maxToolCalls: 1e9 } });
  // Each ends only if a timer gets its turn.
  for (const code of ['for (let i = 0; i >= 0; ) "x".repeat(99)', 'for (let i = 0; i >= 0; ) await tools.nop()']) {
    assert.equal((await sandbox.run(code, { signal: AbortSignal.timeout(50) })).error.code, 'CANCELLED');
  }
  let hasTurned = false;
  setTimeout(() => (hasTurned = true), 20);
  while (!hasTurned) await sandbox.run('1');
});

test('AsyncLocalStorage reaches every function, also from another thread', async () => {
  const storage = new AsyncLocalStorage();
  const seen = [];
  const note = (what, result) => () => (seen.push(`${storage.getStore()} ${what}`), result);
  const sandbox = new Sandbox({ tools: { who: () => storage.getStore() }, policy: note('policy', 'ask') });
  // The timer and the loop each move the run to Rust's threads.
  const code = 'const a = await tools.who(); await new Promise(r => setTimeout(r, 5)); for (let i = 0; i < 1e6; i++); [a, await tools.who()]';
  const attend = pending => note('attend', pending.map(({ id }) => ({ id, action: 'approve' })))();
  const options = { store: { append: note('store') }, onEvent: note('event'), attend };
  const reports = await Promise.all(['a', 'b'].map(name => storage.run(name, () => sandbox.run(code, options))));
  assert.deepEqual(reports.map(report => report.value), [['a', 'a'], ['b', 'b']]);
  const expected = ['a', 'b'].flatMap(name => ['attend', 'event', 'policy', 'store'].map(what => `${name} ${what}`));
  assert.deepEqual([...new Set(seen)].sort(), expected);
});

test('runs overlap, and a tool may start another', async () => {
  const gate = deferred();
  let waiting = 0;
  const meet = n => (++waiting === 200 && gate.resolve(), gate.promise.then(() => n));
  const sandbox = new Sandbox({ tools: { meet, inner: async n => (await sandbox.run(`await tools.meet(${n})`)).value } });
  const numbers = Array.from({ length: 200 }, (_, n) => n);
  const reports = await Promise.all(numbers.map(n => sandbox.run(`await tools.inner(${n})`)));
  assert.deepEqual(reports.map(report => report.value), numbers);
});

test('answers that come together each reach their own call, once, and wait for no other', async () => {
  const made = [];
  const expected = Array.from({ length: 60 }, (_, n) => (n % 7 === 3 ? `no ${n}` : `${n} é\r\n${n + 1} "`.repeat(n % 11 ? 1 : 2000)));
  const echo = n => {
    made.push(n);
    if (n % 7 === 3) throw new ToolError(expected[n]);
    return n % 5 ? expected[n] : sleep(1, expected[n]);
  };
  const gate = deferred();
  const sandbox = new Sandbox({ tools: { echo, slow: () => gate.promise, open: () => gate.resolve() } });
  const report = await sandbox.run(`const slow = tools.slow();
    const all = await Promise.all(Array.from({ length: 60 }, (_, n) => tools.echo(n).catch(error => error.message)));
    await tools.open();
    await slow;
    return all;`);
  assert.deepEqual(report.value, expected);
  assert.deepEqual(made, [...expected.keys()]);
});

test('of two overlapping scripts that change one key, the later is told that it stored nothing', async () => {
  const gate = deferred();
  const agent = new Agent(new Sandbox({ tools: { wait: () => gate.promise } }));
  const count = first => agent.call('run_script', { code: `${first}; store('n', (load('n') ?? 0) + 1)` });
  const slow = count('await tools.wait()');
  assert.equal((await count('0')).isError, false);
  gate.resolve();
  assert.match((await slow).text, /changed \\"n\\" after this one started/);
  assert.deepEqual(agent.state, { n: 1 });
});

test('the lists and the policy judge each call, and a faulty policy denies', async () => {
  const logged = [];
  const policy = async ({ tool, args }, history) => {
    if (args.odd) return args.odd === 'throw' ? Promise.reject(new Error('down')) : undefined;
    return tool === 'mail' && history.some(it => it.tool === 'secret' && it.outcome === 'ok') ? { deny: 'not after a secret' } : 'allow';
  };
  const sandbox = new Sandbox({ fallback: () => 'done', allow: ['mail', 'secret', 'admin'], block: ['admin'], policy, onError: it => logged.push(it.message) });
  const calls = [['mail'], ['admin'], ['other'], ['secret'], ['mail'], ['secret', 'throw'], ['secret', 'nothing']];
  const report = await sandbox.run('const out = []; for (const [name, odd] of calls) out.push(await callTool(name, { odd }).catch(e => e.message)); out', { globals: { calls } });
  assert.deepEqual(outcomes(report), ['ok', 'denied', 'denied', 'ok', 'denied', 'denied', 'denied']);
  assert.match(report.value[4], /not after a secret/);
  assert.deepEqual(logged, ['down', "a policy must give 'allow', 'ask' or { deny: message }"]);
});

test('JSON Schemas and Standard Schemas check, parse and declare', async () => {
  const tools = {
    json: { inputSchema: { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] }, execute: ({ n }) => n },
    zod: {
      description: 'Repeats a word',
      inputSchema: z.object({ word: z.string().refine(async it => it !== 'no', 'not that one'), times: z.number().default(2) }),
      outputSchema: z.object({ text: z.string() }),
      execute: ({ word, times }) => ({ text: word.repeat(times), secret: 1 }),
    },
  };
  const sandbox = new Sandbox({ tools });
  const call = async (name, args) => (await sandbox.run('await callTool(name, args).catch(e => e.message)', { globals: { name, args } })).value;
  assert.equal(await call('json', { n: 1 }), 1);
  assert.match(await call('json', { n: 'x' }), /integer/);
  assert.deepEqual(await call('zod', { word: 'ab' }), { text: 'abab' });
  assert.equal(await call('zod', { word: 'no' }), 'wrong arguments for zod: word: not that one');
  const [found] = await sandbox.search('repeat');
  assert.match(found.declaration, /Repeats a word[^]*tools\.zod\(args: \{ word: string;[^]*times\?: number[^]*Promise<\{ text: string \}>/);
  for (const findings of [await sandbox.check('await tools.zod({ wrod: "a" })'), check('await tools.zod({ wrod: "a" })', { tools })]) {
    assert.deepEqual([findings.valid, findings.issues[0].code], [false, 'WRONG_ARGUMENTS']);
  }
});

test('a faulty option is refused by name', async () => {
  const faults = [
    [{ alow: [] }, /`alow`/],
    [{ level: 'lax' }, /level/],
    [{ timeZone: 'Mars' }, /Mars/],
    [{ limits: { timeout: 5 } }, /`timeout`/],
    [{ limits: { timeoutMs: NaN } }, /limits\.timeoutMs is NaN/],
    [{ globals: { lib: { f() {} } } }, /globals\.lib\.f is a function/],
    [{ tools: { a: 1 } }, /the tool a must be a function/],
    [{ tools: { a: { handler() {} } } }, /`tools\.a\.handler`/],
    [{ tools: new Map() }, /tools must be an object/],
    [{ tools: { a: { inputSchema: { n: z.number() } } } }, /the tool a is only a shape/],
    [{ policy: 'allow' }, /policy must be a function/],
  ];
  for (const [options, message] of faults) assert.throws(() => new Sandbox(options), message);
  const sandbox = new Sandbox();
  await assert.rejects(sandbox.run('1', { timeout: 5 }), /`timeout`/);
  await assert.rejects(sandbox.run('1', { policy() {} }), /`policy` for one run/);
  await assert.rejects(sandbox.resume('', { approve: true }), /approve must be a list/);
  await assert.rejects(sandbox.run(1), /the code must be a string/);
  await assert.rejects(sandbox.run('1', { signal: new AbortController() }), /AbortSignal/);
  await assert.rejects(sandbox.resume('', { aprove: [0] }), /`aprove`/);
  await assert.rejects(sandbox.resume(undefined), /a journal is/);
});

test('text rules and the transformer are within reach', async () => {
  const sandbox = new Sandbox({ textRules: [{ name: 'no-secrets', pattern: /secret/i, blocking: true }] });
  assert.equal((await sandbox.run('"SECRET"')).error.code, 'RULE_BLOCKED');
  assert.equal(transform('1', { wrapInMain: false }), 'return 1');
});

test('an agent defines its tools, keeps its state and pauses', async () => {
  const store = memoryStore();
  const agent = new Agent(new Sandbox({ tools: { 'math:add': add }, ask: ['math:*'] }), { state: { n: 1 } });
  const [definition] = await agent.definitions();
  assert.match(definition.description, /tools\.math\.add\(.*needs approval/);
  const paused = await agent.call('run_script', '{"code": "store(\'n\', await tools.math.add({ a: load(\'n\'), b: 2 })); 0"}', { store });
  assert.doesNotMatch(paused.text, /"record"/);
  const reply = await agent.resume(await store.read(paused.report.runId), { approve: [0], store });
  assert.deepEqual([reply.text, agent.state], ['{"value":0}', { n: 3 }]);
  assert.deepEqual((await agent.call('run_script', { code: "store('n', load('n') + 1)" }, { state: { n: 9 } })).state, { n: 10 });
  assert.equal((await agent.call('run_script', { script: '1' })).isError, true);
});

test('the tools of MCP servers join the others', async t => {
  const echo = { command: process.execPath, args: [join(home, '../../tests/mcp/servers/echo.js')] };
  const sandbox = new Sandbox({ mcp: { mcpServers: { echo } }, tools: { add }, consent: true });
  t.after(() => sandbox.close());
  const paused = await sandbox.run('[await tools.echo.echo({ n: await tools.add({ a: 1, b: 2 }) }), await tools.echo.write()]');
  assert.deepEqual(paused.pending.map(call => call.tool), ['echo:write']);
  assert.deepEqual((await sandbox.resume(paused.journal, { approveAll: true })).value, [{ n: 3 }, { writes: 1 }]);
});
