import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import * as imported from 'fuelcell';
import { home, node, program } from './harness.mjs';

const COMMAND = join(home, 'out/command.js');

test('import and require give the same classes', () => {
  const required = createRequire(import.meta.url)('fuelcell');
  for (const name of ['Sandbox', 'ToolError', 'Agent']) assert.equal(imported[name], required[name] ?? name);
});

test('only a run in flight keeps the process alive', async () => {
  const ended = await program(`import { Sandbox } from 'fuelcell';
    const echo = { command: process.execPath, args: ['../../tests/mcp/servers/echo.js'] };
    const sandbox = new Sandbox({ tools: { say: text => console.log(text), mail() {} }, ask: ['mail'], mcp: { mcpServers: { echo } } });
    const later = text => \`await new Promise(r => setTimeout(r, 100)); await tools.say('\${text}')\`;
    globalThis.waiting = await sandbox.start('await tools.mail()');
    for await (const event of waiting) break;
    await sandbox.run(later('awaited'));
    const ruled = await sandbox.start('await tools.mail();' + later('ruled'));
    await ruled.pending();
    await ruled.rule({ approve: [0] });
    process.once('beforeExit', () => sandbox.start(later('started')));`);
  assert.deepEqual(ended, { status: 0, stdout: 'awaited\nruled\nstarted\n', stderr: '' });
});

test('a process exits cleanly with runs in flight', async () => {
  const ended = await program(`import { Sandbox } from 'fuelcell';
    const sandbox = new Sandbox({ tools: { exit: () => void setTimeout(() => process.exit(7), 20) } });
    for (let i = 0; i < 4; i++) sandbox.run('await tools.exit(); for (let i = 0; i >= 0; ) "x".repeat(99)');`);
  assert.deepEqual(ended, { status: 7, stdout: '', stderr: '' });
});

const BUSY_WORKER = `const { Sandbox } = require(${JSON.stringify(join(home, 'out'))});
  const { parentPort } = require('node:worker_threads');
  const sandbox = new Sandbox({ tools: { hang: () => new Promise(() => {}), nop() {} }, level: 'permissive', limits: { maxToolCalls: 1e9 } });
  sandbox.run('for (let i = 0; i >= 0; ) "x".repeat(99)');
  sandbox.run('await tools.hang()');
  sandbox.start('for (let i = 0; i >= 0; ) { await tools.nop(); await new Promise(r => setTimeout(r, 1)); }');
  sandbox.run('6 * 7').then(report => parentPort.postMessage(report.value));`;

test('workers are terminated with runs in flight, in a process that has no other use of the addon', async () => {
  const ended = await program(`import { once } from 'node:events';
    import { Worker } from 'node:worker_threads';
    for (let i = 0; i < 5; i++) {
      const worker = new Worker(${JSON.stringify(BUSY_WORKER)}, { eval: true, execArgv: [] });
      console.log(String(await once(worker, 'message')));
      await worker.terminate();
    }`);
  assert.deepEqual(ended, { status: 0, stdout: '42\n'.repeat(5), stderr: '' });
});

test("a worker's runs end with it, and the main thread's go on", async () => {
  const worker = new Worker(BUSY_WORKER, { eval: true });
  await once(worker, 'message');
  const sandbox = new imported.Sandbox({ tools: { terminate: () => worker.terminate() } });
  assert.equal((await sandbox.run('await tools.terminate(); 1 + 1')).value, 2);
  // An endless run that was left behind would never let the process fall idle.
  for (let tries = 0; ; tries++) {
    const before = process.cpuUsage();
    await sleep(200);
    if (process.cpuUsage(before).user < 5000) break;
    assert.ok(tries < 50);
  }
});

test("V8's own WebAssembly still traps", async () => {
  await new imported.Sandbox().run('1');
  // (memory 1) (func (export "f") (drop (i32.load (i32.const 65536))))
  const bytes = Buffer.from('0061736d0100000001040160000003020100050301000107050101660000' + '0a0c010a00418080042802001a0b', 'hex');
  assert.throws(new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports.f, /out of bounds/);
});

test('a platform with no addon gets a clear error', async () => {
  const { stderr } = await node(['-e', "Object.defineProperty(process, 'arch', { value: 'mips' }); require('fuelcell')"]);
  assert.match(stderr, /fuelcell has no addon for \w+ on mips: fuelcell-\w+-mips/);
});

test('the command gives its status, and waits for a slow reader', async () => {
  assert.deepEqual(await node([COMMAND, 'run', '-e', '1 + 1']), { status: 0, stdout: '2\n', stderr: '' });
  assert.equal((await node([COMMAND, 'run', '-e', 'null.x'])).status, 1);
  assert.equal((await node([COMMAND, 'nonsense'])).status, 2);
  const child = spawn(process.execPath, [COMMAND, 'run', '-e', '"x".repeat(3e6)']);
  await once(child.stdout, 'readable');
  await sleep(100);
  assert.equal(Buffer.concat(await child.stdout.toArray()).length, 3e6 + 3);
});

test('Ctrl-C cancels the run of the command, which still reports', async () => {
  const child = spawn(process.execPath, [COMMAND, 'run', '--events', '-e', 'console.log(1); await new Promise(r => setTimeout(r, 2e4))']);
  let output = '';
  child.stdout.once('data', () => child.kill('SIGINT')).on('data', text => (output += text));
  assert.deepEqual(await once(child, 'close'), [1, null]);
  assert.match(output, /CANCELLED/);
});

test('the command serves MCP', async t => {
  const state = mkdtempSync(join(tmpdir(), 'fuelcell-'));
  t.after(() => rmSync(state, { recursive: true }));
  const child = spawn(process.execPath, [COMMAND, 'mcp', '--tools', '../../examples/tools.json'], { cwd: home, env: { ...process.env, XDG_STATE_HOME: state } });
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const send = message => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  send({ id: 0, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } } });
  await lines.next();
  send({ method: 'notifications/initialized' });
  send({ id: 1, method: 'tools/call', params: { name: 'run_script', arguments: { code: "callTool('math:add', 10, 20)" } } });
  assert.equal(JSON.parse((await lines.next()).value).result.content[0].text, '{"value":30}');
  child.stdin.end();
  assert.deepEqual(await once(child, 'close'), [0, null]);
});
